"""Text in brackets: JSON, what Python and NumPy print, and the tuples of an exam. It is parsed, and never run."""

import json
import re
from dataclasses import dataclass, field

from engine.errors import InputError
from engine.i18n import tr
from engine.parsing.cells import MAX_TITLE_ROWS, line_place, open_quote, too_many_rows

_MAX_DEPTH = 12
_CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩"}
_TOKEN = re.compile(
    r"""[^\S\n]*+(?:
        (?P<open>(?:[A-Za-z_][\w.]*+)?[(\[{⟨])
      | (?P<close>[)\]}⟩])
      | (?P<comma>[,;])
      | (?P<colon>[:=])
      | (?P<newline>\n)
      | (?P<quoted>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[“„][^“”\n]*[”“]|‘[^’\n]*’)
      | (?P<bare><[^<>,\n]*>|[^\s"'“„‘()\[\]{}⟨⟩,;:=][^\n()\[\]{}⟨⟩,;:=]*+)
      | (?P<stray>\S)
    )""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"#[^\n]{0,1000}")
_LEADING_COMMENTS = re.compile(r"(?:\s*+#[^\n]*+\n)++(?=\s*+(?:\w++\s*=\s*)?[\[{][^\S\n]*[\n#(\[{\"'])")
_OPENER = re.compile(r"(?:\b[A-Za-z_][\w.]*+)?[(\[{⟨]")
_DEFAULT_FACTORY = re.compile(r"(?<=defaultdict\()(?:<[^\n{]*>|None),\s*")
_INNERMOST = re.compile(r"(?:\b[A-Za-z_][\w.]*+)?[(\[{⟨]([^()\[\]{}⟨⟩]*)[)\]}⟩]")
_LABEL = r"(?:[^§,;|\t]{0,60}[:=]|\s*(?:[^\W\d]+ ?)?\d+[.)]?|\s*[-*•])?"
_LINE_OF_GROUPS = re.compile(_LABEL + r"\s*§(?:[\s,;.→)\]}]|->|§)*")
_UNCLOSED_START = re.compile(r"\s*(?:\w+\s*=\s*)?(?:\w+\(\s*)?[\[{]")
_OPTIONS = ("dtype", "device", "maxlen", "shape", "requires_grad")  # that Python prints beside an array's content


@dataclass(slots=True)
class Group:
    """What stands between a pair of brackets."""

    line: int
    opener: str  # with the name before it, as in `array(`
    items: list["Group | str"] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)  # one for each item, or none at all
    text: str = ""  # as written, brackets included
    label: str = ""  # what stands before a group that is in no other


Node = Group | str


def text_of(node: Node) -> str:
    """A node as the content of one cell."""
    if isinstance(node, str):
        return node
    return node.text


def is_bracketed(text: str) -> bool:
    """Whether a table is written as tuples, lists or dicts, rather than as cells between separators."""
    text = _without_leading_comments(text)
    lines = [line[:1000] for line in text.strip().split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS] if line.strip()]
    if not lines:
        return False
    first = _outline(lines[0])
    if _OPENER.search(first) and (_UNCLOSED_START.match(lines[0]) or _LINE_OF_GROUPS.match(_OPENER.sub("§", first))):
        return len(lines[0]) == 1000 or _UNCLOSED_START.match(lines[0]) is not None or "defaultdict(" in lines[0]
    in_brackets = [_LINE_OF_GROUPS.fullmatch(_outline(line)) is not None and _has_items(line) for line in lines]
    return in_brackets[-1] or 2 * sum(in_brackets) > len(lines)


def _without_leading_comments(text: str) -> str:
    """The text with empty lines for the comments above a Python list or dict."""
    if comments := _LEADING_COMMENTS.match(text):
        return "\n" * comments[0].count("\n") + text[comments.end() :]
    return text


def _outline(line: str) -> str:
    """A line with `§` for each pair of brackets."""
    for _ in range(_MAX_DEPTH):
        line = _INNERMOST.sub("§", line)
    return line


def _has_items(line: str) -> bool:
    return re.search(r"[,;:]|\d\.?\s+-?\d|\[\[", line) is not None


def parse_groups(text: str, max_rows: int) -> list[Group]:
    """The outermost groups, each with the text before it as its `label`."""
    text = _DEFAULT_FACTORY.sub("", _without_leading_comments(text))
    parser = _Parser(text, max_rows)
    groups: list[Group] = []
    while opener := _OPENER.search(text, parser.position):
        label = text[parser.position : opener.start()]
        parser.line += label.count("\n")
        parser.position = opener.end()
        node = parser.group(opener[0], depth=1)
        if isinstance(node, Group):
            group = node
        else:
            group = Group(parser.line, "(", [node], text=node)
        group.label = label
        groups.append(group)
        if len(groups) > max_rows + MAX_TITLE_ROWS:
            raise too_many_rows(max_rows)
    if rest := _COMMENT.sub("", text[parser.position :]).strip(",;.` \t\n"):
        raise not_understood(parser.line, rest)
    return groups


def not_understood(line: int, text: str) -> InputError:
    """The refusal of text that stands among brackets, where no cell can."""
    return InputError(f"{line_place(line)}: " + tr("'{text}' is not understood here.", text=text.strip()[:60]))


class _Parser:
    """Reads groups from a text, and keeps its place in it."""

    def __init__(self, text: str, max_rows: int) -> None:
        self.text = text
        self.max_rows = max_rows
        self.position = 0
        self.line = 1

    def group(self, opener: str, depth: int) -> Node:
        """Read from just after an opening bracket to its partner."""
        if depth > _MAX_DEPTH:
            raise InputError(tr("The brackets are nested too deeply."))
        start = self.position - len(opener)
        group = Group(self.line, opener)
        commas: list[str] = []
        has_quotes = False
        awaits_item = True
        while token := _TOKEN.match(self.text, self.position):
            self.position = token.end()
            kind = token.lastgroup or ""
            word = token[kind]
            if kind == "bare" and "#" in word and (comment := self._comment_in(token, group, has_quotes)):
                word = self.text[token.start(kind) : comment.start()]
                self.position = comment.end()
                if not word:
                    continue
            if kind == "newline":
                self.line += 1
            elif kind == "comma":
                if awaits_item:
                    group.items.append("")
                commas.append(word)
                awaits_item = True
            elif kind == "colon":
                self._take_key(group, word)
                awaits_item = True
            elif kind == "close":
                if word != _CLOSERS[opener[-1]]:
                    break
                if awaits_item and opener == "(" and len(commas) == 3:
                    group.items.append("")  # as in `(B, stop, 4, )`
                group.text = self.text[start : self.position]
                return _closed(group, set(commas), has_quotes)
            else:
                group.items.append(self._item(kind, word, depth))
                has_quotes = has_quotes or kind == "quoted"
                awaits_item = False
                if len(group.items) > self.max_rows + 1:
                    raise too_many_rows(self.max_rows)
        raise InputError(f"{line_place(group.line)}: " + tr("A bracket is left open."))

    def _comment_in(self, token: re.Match[str], group: Group, has_quotes: bool) -> re.Match[str] | None:
        """The comment that starts in a bare word. A `#` is part of a name if the name's bracket closes on that line."""
        sign = re.search(r"(?:^|(?<=\s))#", token["bare"])
        if sign is None:
            return None
        comment = _COMMENT.match(self.text, token.start("bare") + sign.start())
        assert comment is not None
        closes = sum(map(comment[0].count, ")]}⟩")) > sum(map(comment[0].count, "([{⟨"))
        among_names = not has_quotes and (sign.start() > 0 or any(isinstance(item, str) for item in group.items))
        if closes and (among_names or not comment[0].startswith("# ")):
            return None
        return comment

    def _take_key(self, group: Group, sign: str) -> None:
        """The last item turns out to be the key of the next."""
        if len(group.items) <= len(group.keys):
            raise not_understood(self.line, sign)
        key = text_of(group.items.pop())
        group.keys += [""] * (len(group.items) - len(group.keys))
        group.keys.append(key)

    def _item(self, kind: str, word: str, depth: int) -> Node:
        if kind == "open":
            return self.group(word, depth + 1)
        if kind == "bare":
            return word.strip()
        if kind == "stray":
            raise open_quote(self.line)
        if "\\" not in word:
            return word[1:-1]
        try:
            name: str = json.loads(word)
            name.encode()  # half a surrogate pair is no text
        except ValueError:
            return word[1:-1]
        return name


def _closed(group: Group, commas: set[str], has_quotes: bool) -> Node:
    """A finished group; or its content, if it only wraps one thing as `np.int64(3)` and `array([1, 2])` do."""
    while group.keys and group.keys[-1] in _OPTIONS and group.opener.endswith("("):
        del group.items[len(group.keys) - 1 :]
        group.keys.pop()
    if not any(group.keys):
        group.keys = []
    elif len(group.keys) != len(group.items):
        raise not_understood(group.line, group.text)
    if len(commas) == 2 and all(isinstance(item, str) for item in group.items):  # as in `(A; up; 0,5; B)`
        group.items = [part.strip().strip("'\"") for part in group.text[len(group.opener) : -1].split(";")]
    if not commas and not has_quotes and not group.keys and group.opener == "[":  # NumPy prints no commas
        group.items = [part for item in group.items for part in (item.split() if isinstance(item, str) else [item])]
    if len(group.items) == 1 and not group.keys and len(group.opener) > 1:
        content = group.items[0]
        if isinstance(content, Group) or "." in group.opener or group.opener in ("array(", "tensor("):
            return content
    return group
