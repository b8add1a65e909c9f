"""A conversation in the words of each model API: a file to each."""

from fetchbench.providers.lanes.apis.anthropic import AnthropicConversation
from fetchbench.providers.lanes.apis.chat import ChatConversation
from fetchbench.providers.lanes.apis.conversation import Conversation
from fetchbench.providers.lanes.apis.gemini import GeminiConversation
from fetchbench.providers.lanes.apis.responses import ResponsesConversation
from fetchbench.workspace.specs.lane import Api

CONVERSATIONS: dict[Api, type[Conversation]] = {
    "chat": ChatConversation,
    "responses": ResponsesConversation,
    "anthropic": AnthropicConversation,
    "gemini": GeminiConversation,
}
