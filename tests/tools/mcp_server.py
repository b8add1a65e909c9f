"""An MCP server on stdio in a few lines, which starts at once and misbehaves on request."""

import json
import os
import sys
import time

TOOL = {"name": "ask", "inputSchema": {"type": "object", "required": ["q"]}}


def said(text, **more):
    return {"content": [{"type": "text", "text": text}], **more}


def answer(question):
    if "hang" in question:
        time.sleep(60)
    if "crash" in question:
        sys.exit("out of memory")
    while "flood" in question:
        sys.stdout.write("x" * 65536)
    if "refuse" in question:
        return said("The page said no.", isError=True)
    if "broke" in question:
        return said("Your credits are used up.", isError=True)
    if "list" in question:
        hits = [{"link": "", "snippet": "It costs $12."}]
        return said("1 hit", structuredContent={"hits": hits})
    return said(f"It costs $12. Key: {os.environ.get('TOOL_KEY')} {os.environ.get('OTHER_KEY')}")


def respond(message, answer=answer):
    match message["method"]:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "t", "version": "1"}}
            outcome = {"result": {"protocolVersion": "2025-06-18", **about}}
        case "tools/list":
            outcome = {"result": {"tools": [TOOL]}}
        case "tools/call":
            outcome = {"result": answer(message["params"]["arguments"]["q"])}
        case _:
            outcome = {"error": {"code": -32601, "message": "Method not found"}}
    return {"jsonrpc": "2.0", "id": message["id"], **outcome}


if __name__ == "__main__":
    print("Listening on stdio", flush=True)
    for line in sys.stdin:
        if "id" in (message := json.loads(line)):
            print(json.dumps(respond(message)), flush=True)
