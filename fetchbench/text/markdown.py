"""Strip Markdown, and any HTML left in it, while keeping offsets.

A CommonMark parser gives no offsets and expects whole documents. Providers return snippets cut
at any point, so this is one forgiving pass, and what is not surely markup stays as it is.
"""

import re
from functools import cached_property

from fetchbench.model import BLOCK_BREAK
from fetchbench.text.edits import Edited, Span
from fetchbench.text.latex import read_formula
from fetchbench.text.tags import TagReader, is_html_document

# Every branch starts with a literal, which lets the engine skip over prose at full speed. The
# first six only save time: they take a plain code span, emphasis, link or image in one step.
_MARKUP = re.compile(
    r"""`([^`\n\\*\]]{1,200}+)`(?!`)
    |\*\*(?<!\S\*\*)(\w[^\n\[\]\\`*_<&|~]{0,200}+)(?<!\s)\*\*(?!\*)
    |_(?<![^\s(]_)([^\W_][^\n\[\]\\`*_<&|~]{0,200}+)(?<!\s)_(?!\w)
    |\[(?<!!\[)`([^`\n\\]{1,200}+)`\]\([^\s()\\<]*+(?:[ ]"[^"\n\\]*+")?\)
    |\[(?<!!\[)(?!\d++\])([^\n\[\]\\`*_<&|~]{1,200}+)\]\([^\s()\\<]*+(?:[ ]"[^"\n\\]*+")?\)
    |!\[[^\n\[\]\\`<]{0,300}+\]\([^\s()\\<]*+(?:[ ]"[^"\n\\]*+")?\)()
    |\n(?=[ \t]*+(?:[-*+•◦▪>\#=_~`|\[:]|\d{1,3}[.)][ \t]))
    |\$(?=\$|[^$\n]{1,500}+(?<!\s)\$(?!\d)|\\\$)|\{,\}
    |\\[!-~\n]|`|\*|~~|\[|\]|<[a-zA-Z/!?]|&[\#\w]|\|
    |_(?:(?<![^\W_]_)|(?!_{0,9}+[^\W_]))""",
    re.VERBOSE,
)
_INLINE_MARKS = "\\`*~[]<&|_"
_FORMULA_END = re.compile(r"\$(?<=\S\$)(?!\d)|\{,\}")
_MARKED_LINE = re.compile(r"\n[ \t]*+(?:[-+•◦▪>#=:]|\d{1,3}[.)][ \t])")
_LINE_START = re.compile(
    r"""[ \t]*+(?P<quote>(?:>(?![>=]|\d)[ \t]*+)*+)
    (?:(?P<rule>(?:[-=*_|:][ \t]*+){3,}+(?=\r?\n|\Z))
      |(?P<fence>```++|~~~++)[^`\n]*+(?=\n|\Z)
      |(?P<heading>\#{1,6}[ \t]++)
      |(?P<bullet>(?:[-*+•◦▪][ \t]++)++(?:\[[ xX]\][ ])?(?:\#{1,6}[ ])?)
      |(?P<number>\d{1,3})[.)][ \t]++
      |(?P<definition>\[[^\]\[\n^]++\]:[ \t]*+<?(?:https?:|[/\#.])[^\n]*+)
    )?""",
    re.VERBOSE,
)
_ITEM_NUMBER = re.compile(r"^[ \t>]*+(\d{1,3})[.)][ \t]", re.MULTILINE)
_TABLE_RULE = re.compile(r"\n[ \t|:]*+-[- \t:]*+\|[- \t|:]*+\r?(?:\n|\Z)")
_TARGET = re.compile(
    r"""\]\((?:[ ]*+(?:<[^<>\n]*+>|(?:\\.|[^\s()\\]|\([^\s()]*+\)|(?<=-)\n)*+)
            (?:\s++(?:"(?:\\.|"(?![ ]*\))|[^"\\]){0,999}+"|'[^']{0,999}+'))?[ ]*+\)
         |(?:[a-z]{0,10}+:|[/\#])(?:\\.|\([^()\[\n]*+\)|\n(?!\n)|[^()\[\n])*+\)  # with spaces
         |(?:https?://|/)[^\s\[]*+)  # cut short
    |\]\[[\w -]{0,40}\]""",
    re.VERBOSE,
)
_CODE = re.compile(r"(`{1,3}+)((?:[^`\n]|\n(?![ \t\r]*+\n)|(?!\1)`){1,999}+)\1")
_MARKUP_IN_CODE = re.compile(r"\]\((?:https?:|[./#]|[\w-]{1,80}+\.html)|\*\*[\w-]++\*\*")
_RUN = re.compile(r"(.)\1*+")
_FOOTNOTE = re.compile(r"\[\^[\w-]{1,40}\]:?")
_CITATION = re.compile(r"(?<=[\w.,%)])\[\d{1,3}\]")
_NAME_IN_CODE = re.compile(r"(?<=\w\.)__[a-z_]{2,30}__|__[a-z_]{2,30}__(?:\(|\.\w| ?=)")
_PAGE_END = re.compile(r"</html\s*>", re.IGNORECASE)
_SHORTEST_WRAPPED = 60  # converters wrap long headings, which then end at a blank line
_LONGEST_INLINE = 2000  # an opening bracket or star further back than this closes nothing


def reduce_markup(text: str) -> Edited:
    """Take the markup out of Markdown, HTML or plain text. A blank line parts blocks."""
    if (
        any(map(text.__contains__, _INLINE_MARKS))
        or _MARKED_LINE.search(f"\n{text}")
        or (("$" in text or "{" in text) and _FORMULA_END.search(text))
    ):
        return reduce_with_struck(text)[0]
    return Edited(text)  # most snippets, at a tenth of the cost


def reduce_with_struck(text: str) -> tuple[Edited, list[Span]]:
    """The same, with the spans of `text` that are struck through."""
    reader = _MarkdownReader(text)
    start = 0
    if is_html_document(text):
        start = end.end() if (end := _PAGE_END.search(text)) else len(text)
        page = TagReader(text[:start], page=True)
        page.read_page()
        reader.edits, reader.struck = page.edits, page.struck
    return reader.read(start), reader.struck


class _MarkdownReader(TagReader):
    def __init__(self, source: str) -> None:
        super().__init__(source, page=False)
        self._brackets: list[int] = []
        self._emphasis: dict[str, int] = {}  # where each kind of mark was opened
        self._row_end = -2  # the end of the last line seen to hold a pipe
        self._in_table = False
        self._closing_ticks = -1  # of a code span whose content is being read

    def read(self, start: int) -> Edited:
        readers = {
            "\n": self._read_line_break, "\\": self._read_escape, "`": self._read_code,
            "*": self._read_emphasis, "_": self._read_emphasis, "~": self._read_emphasis,
            "[": self._read_opening_bracket, "]": self._read_closing_bracket,
            "|": self._read_pipe, "<": self.read_tag, "&": self.read_entity,
            "$": self._read_dollar, "{": self._read_digit_separator,
        }  # fmt: skip
        source, search = self.source, _MARKUP.search
        start = self._read_line_start(start)
        while found := search(source, start):
            start, end = found.span()
            if (content := found.lastindex) and start != self._closing_ticks:
                self.edits += (start, found.start(content), ""), (found.end(content), end, "")
                start = end
            else:
                start = readers[source[start]](start)
        return Edited(source, self.edits)

    def _read_line_break(self, start: int) -> int:
        return self._read_line_start(start + 1)

    def _read_line_start(self, start: int) -> int:
        line = _LINE_START.match(self.source, start)
        assert line is not None  # every part of the pattern is optional
        kind, end = line.lastgroup, line.end()
        if kind == "quote" or (kind == "number" and not self._is_item(int(line["number"]))):
            # A block quote's lines are one block, and `42. That is all` is no list.
            return self.replace(start, line.end("quote")) if line["quote"] else start
        self.replace(start, end, BLOCK_BREAK)
        if kind == "heading" and self._line_end(end) - start < _SHORTEST_WRAPPED:
            self.replace(self._line_end(end), self._line_end(end), BLOCK_BREAK)
        elif kind == "fence" and not line["quote"]:
            fence = re.escape(line["fence"][:3])
            if past := self._past(rf"\n[ \t>]*+{fence}[`~]*+[ \t\r]*+(?=\n|\Z)", end):
                return self.replace(self.source.rfind("\n", end, past), past, BLOCK_BREAK)
        elif kind == "rule" and "|" in line["rule"]:
            self._in_table, self._row_end = True, end
        return end

    def _is_item(self, number: int) -> bool:
        return number == 1 or not self._item_numbers.isdisjoint((number - 1, number + 1))

    @cached_property
    def _item_numbers(self) -> set[int]:
        return set(map(int, _ITEM_NUMBER.findall(self.source)))

    def _line_end(self, start: int) -> int:
        end = self.source.find("\n", start)
        return len(self.source) if end < 0 else end

    def _read_escape(self, start: int) -> int:
        escaped = self.source[start + 1]
        if (escaped.isalpha() or escaped in "([") and (end := self._read_formula(start)):
            return end
        if not escaped.isalnum():
            self.replace(start, start + 1)
        return start + (1 if escaped == "\n" else 2)

    def _read_dollar(self, start: int) -> int:
        return self._read_formula(start) or start + 1

    def _read_formula(self, start: int) -> int | None:
        edits = read_formula(self.source, start)
        self.edits += edits
        return edits[-1][1] if edits else None

    def _read_digit_separator(self, start: int) -> int:
        """LaTeX's 1{,}200, in a snippet that lost the rest of its formula."""
        end = start + len("{,}")
        is_number = (
            self.source[start - 1 : start].isdigit() and self.source[end : end + 1].isdigit()
        )
        return self.replace(start, end, ",") if is_number else end

    def _read_code(self, start: int) -> int:
        code = None if start == self._closing_ticks else _CODE.match(self.source, start)
        if not code:
            return self.replace(start, self._run_end(start))
        self.replace(start, code.end(1))
        if _MARKUP_IN_CODE.search(code[2]):  # as converters write <code><a>...</a></code>
            self._closing_ticks = code.end(2)
            return code.end(1)
        if start < self._row_end and self._in_table:  # a table escapes pipes even in code
            for pipe in re.finditer(r"\\\|", code[0]):
                self.replace(start + pipe.start(), start + pipe.start() + 1)
        return self.replace(code.end(2), code.end())

    def _run_end(self, start: int) -> int:
        run = _RUN.match(self.source, start)
        return run.end() if run else start + 1

    def _read_emphasis(self, start: int) -> int:
        source, end = self.source, self._run_end(start)
        mark, before, after = source[start:end], source[start - 1 : start], source[end : end + 1]
        if mark == "__" and (name := _NAME_IN_CODE.match(source, start)):
            return name.end()
        opened = self._emphasis.pop(mark, None)
        in_number = before.isdigit() and after.isdigit()
        closes = before.strip() and not (mark[0] == "_" and after.isalnum())
        if closes and opened is not None and self._is_inline(opened, start):
            is_sum = in_number and source[opened - 1 : opened].isalnum()  # 2*3*4, 2**10 + 2**5
            if not is_sum:
                self.replace(opened, opened + len(mark))
                if mark == "~~":
                    self.struck.append((opened, start))
                return self.replace(start, end)
        if (mark[0] == "_" and before.isalnum()) or (in_number and mark == "*"):
            return end  # `type_` and 2*3 open nothing
        if after.strip():
            self._emphasis[mark] = start
        if mark.startswith(("**", "__")) and not in_number:
            self.replace(start, end)  # even alone: the snippet may have lost its partner
        return end

    def _is_inline(self, start: int, end: int) -> bool:
        return end - start < _LONGEST_INLINE and self.source.find(BLOCK_BREAK, start, end) < 0

    def _read_opening_bracket(self, start: int) -> int:
        if note := _FOOTNOTE.match(self.source, start):
            return self.replace(start, note.end())
        self._brackets.append(start)
        return start + 1

    def _read_closing_bracket(self, start: int) -> int:
        opened = self._brackets.pop() if self._brackets else None
        if opened is not None and start - opened > _LONGEST_INLINE:
            opened = None
        target = _TARGET.match(self.source, start)
        if not target:
            return start + 1
        end, by_reference = target.end(), target[0][1] == "["
        if opened is None:  # a snippet may begin inside a link's text
            return start + 1 if by_reference else self.replace(start, end)
        before = self.source[opened - 1 : opened]
        if by_reference and (before.isalnum() or self.source[opened + 1 : start].isdigit()):
            return start + 1  # grid[i][j] is code, and [1][2] are citations
        if before == "!":
            return self.replace(opened - 1, end)  # in HTML, an image's text is an attribute
        if _CITATION.match(self.source, opened):
            return self.replace(start + 1, end)  # its brackets keep $49[1](...) from being $491
        self.edits += (opened, opened + 1, ""), (start, end, "")
        return end

    def _read_pipe(self, start: int) -> int:
        if start > self._row_end:
            line_start = self.source.rfind("\n", 0, start) + 1
            continues = self._in_table and line_start == self._row_end + 1
            self._row_end = self._line_end(start)
            self._in_table = (
                continues
                or not self.source[line_start:start].strip()
                or _TABLE_RULE.match(self.source, self._row_end) is not None
            )
            if self._in_table:
                self.replace(line_start, line_start, BLOCK_BREAK)
        return self.replace(start, start + 1, BLOCK_BREAK) if self._in_table else start + 1
