"""Reads findings from any JSON, by the field names in `json_fields`."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from calibrate.findings.clean import is_clean_phrase
from calibrate.findings.edits import suggested_code
from calibrate.findings.escapes import excerpt
from calibrate.findings.formats import json_fields as fields
from calibrate.findings.formats.markdown import read_markdown
from calibrate.findings.labels import stated_severity
from calibrate.findings.limits import UnusableReview, check_count
from calibrate.findings.locations import Locator, Mention, line_range
from calibrate.findings.quotes import quoted_code
from calibrate.findings.resolve import place
from calibrate.findings.values import as_confidence, as_count, as_dict, as_list, as_severity, as_text, dig
from calibrate.schema.finding import Finding, Severity

T = TypeVar("T")
Fields = dict[str, object]

_SEPARATORS = re.compile(r"[\s_-]")
_MAX_DEPTH = 8
_TEXT_PATHS = [(path.partition(".")[0], path) for path in fields.TEXT]
_NAMED = frozenset(
    (
        *(*fields.TEXT, *fields.FIX, *fields.FILE, *fields.PLACE_HOLDERS, *fields.RULE, *fields.REPRO),
        *(*fields.SEVERITY, *fields.NOT_TEXT, "suggestions", *(first for first, _ in fields.LINES)),
    )
)


def _key(name: str) -> str:
    return _SEPARATORS.sub("", name).lower()


def _normalised(value: object, depth: int = 4) -> object:
    if depth and isinstance(value, dict):
        return {_key(name): _normalised(item, depth - 1) for name, item in value.items()}
    if depth and isinstance(value, list) and value:
        return [_normalised(value[0], depth - 1), *value[1:]]
    return value


def _first(record: object, paths: Iterable[str], convert: Callable[[object], T]) -> T | None:
    for path in paths:
        if (raw := dig(record, path)) is not None and (value := convert(raw)) not in (None, ""):
            return value
    return None


def _lines(holder: object) -> tuple[int | None, int | None]:
    for first, lasts in fields.LINES if isinstance(holder, dict) else ():
        if (raw := dig(holder, first)) is None:
            continue
        line, end = line_range(raw) if isinstance(raw, str) else (as_count(raw), None)
        if line is not None:
            end = end or _first(holder, lasts, as_count)
            if first.startswith("range.") and dig(holder, fields.ZERO_BASED_MARK) is not None:
                return line + 1, None if end is None else end + 1
            return line, end
    return None, None


def _lists_lines(items: object) -> bool:
    entry = _normalised(dig(items, "0"))
    holders = (entry, *(dig(entry, name) for name in fields.PLACE_HOLDERS))
    return any(_lines(holder)[0] is not None for holder in holders) and bool(_text(as_dict(entry)))


def _text(record: Fields) -> str:
    parts = [as_text(dig(record, path)) for key, path in _TEXT_PATHS if key in record]
    others = (as_text(record[key]) for key in sorted(record) if key not in _NAMED)
    parts += [part for part in others if " " in part.strip()]
    offers = (as_text(offer) for offer in as_list(record.get("suggestions")))
    parts += [f"```suggestion\n{offer}\n```" for offer in offers if offer]
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def _severity(record: Fields) -> Severity | None:
    if severity := _first(record, fields.SEVERITY, as_severity):
        return severity
    word = _key(_first(record, fields.SEVERITY, as_text) or "")
    for key, levels in fields.OWN_SEVERITY.items():
        if key in record and word in levels:
            return as_severity(levels[word])
    for key, scale in fields.NUMBERED_SEVERITY.items():
        # Only Codex and ESLint are known to number severities this way.
        if record.keys() & {"codelocation", "ruleid"} and (rank := as_count(record.get(key))) is not None:
            return as_severity(scale.split()[rank : rank + 1])
    return None


def shows_finished_run(value: object, depth: int = 0) -> bool:
    """Whether no field beside an empty list of findings says that the review did not take place."""
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return all(shows_finished_run(item, depth + 1) for item in value)
    record = {_key(name): item for name, item in as_dict(value).items()} if depth < _MAX_DEPTH else {}
    if record.get("ran"):  # Qodo always skips the checks that need a ticket or a design.
        record.pop("skipped", None)
    for part, whole in fields.DONE_OF_TOTAL:
        if isinstance(done := record.get(part), int) and record.get(whole, done) != done:
            return False
    return all(_is_good(key, item) and shows_finished_run(item, depth + 1) for key, item in record.items())


def _is_good(key: str, value: object) -> bool:
    if key in fields.STATUS and isinstance(value, str | int):
        return str(value).strip().lower() in fields.FINISHED or is_clean_phrase(str(value))
    if key in fields.WORK_DONE:
        return bool(value)
    if key in fields.TROUBLE:
        return not value or is_clean_phrase(as_text(value))
    if key == "usage" and as_dict(value):
        return any(as_dict(value).values())  # all zero: no model was asked
    return value is not None or key not in ("findings", "result", "review")


class FindingCollector:
    """Collects the findings of one review from any number of JSON documents."""

    def __init__(self, locator: Locator) -> None:
        self._locator = locator
        self.findings: list[Finding] = []
        self.has_empty_list = False
        """A list of findings was there, and was empty."""
        self.has_unread_entries = False
        self._general: list[Fields] = []
        """Comments on the whole change, which may give places in their text."""

    def add_general_comments(self) -> bool:
        """Adds what they say of lines that have no finding yet. False if rules cannot tell what that is."""
        for record in self._general:
            body = as_text(record["body"])
            known = {(f.file, line) for f in self.findings for line in (f.line, f.end_line)}
            named = {(m.file, m.line) for m in self._locator.mentions(body) if m.file and m.line}
            if named <= known:
                continue
            if found := read_markdown(body, self._locator):
                self.findings += [each for each in found if (each.file, each.line) not in known]
            elif len(named) == 1 and "system" in record:  # A GitLab note says one thing.
                self._add(record, None, None, None)
            else:
                return False
        return True

    def read(self, value: object, file: str | None = None, listed: bool = False, depth: int = 0) -> None:
        """`listed` says that the value stands where findings are expected, so it needs no place."""
        if depth > _MAX_DEPTH:
            return
        if isinstance(value, list):
            self.has_empty_list |= listed and not value
            for item in value:
                self.read(item, file, listed, depth + 1)
        elif isinstance(value, dict):
            self._read_object(value, file, listed, depth)
        elif isinstance(value, str) and not is_clean_phrase(value):
            if listed or any(m.file and m.line and m.start < 3 for m in self._locator.mentions(value[:300])):
                self._add({"message": value}, file, None, None)
        elif listed:
            self.has_empty_list |= isinstance(value, str)
            self.has_unread_entries |= not isinstance(value, str)

    def _read_object(self, raw: Fields, outer_file: str | None, listed: bool, depth: int) -> None:
        record = as_dict(_normalised(raw))
        if record.get(fields.REPLY) is not None or record.get("type") in ("tool_use", "tool_call"):
            return
        if record.get("system") is True:  # GitLab's own notes, such as "changed this line"
            return
        # In a GitLab discussion, all notes but the first are replies.
        if dig(record, "notes.0.system") is not None:
            raw = {"notes": as_list(record["notes"])[:1]}
        path, line, end = self._place(record)
        is_note = record.get("system") is False
        if (
            not path
            and (is_note or "comments" in record)
            and self._numbered(as_text(record.get("body")), None)
        ):
            self._general.append(record)
            if is_note:
                return
        if path and line is None and record.get("status") in ("error", "skipped", "timeout"):
            raise UnusableReview(f"the reviewer did not review {excerpt(f'{path}: {_text(record)}')}")
        path = path or outer_file
        holds_list = any(isinstance(record.get(key), list) for key in fields.LISTS)
        has_text = bool(_text(record) or _first(record, fields.FIX, as_text))
        if (
            line is not None
            and (path or listed)
            and (has_text or listed)
            and not (holds_list and not has_text)
        ):
            self._add(record, path, line, end)
            return
        before = len(self.findings)
        for name, item in raw.items():
            key = _key(name)
            if isinstance(item, list | dict) and key not in (*fields.NOT_FINDINGS, *fields.PLACE_HOLDERS):
                named = self._locator.tree.resolve(name) if "." in name else None
                # Severity words head lists too: {"critical": [...], "minor": [...]}.
                expected = key in fields.LISTS or bool(named) or (key != "error" and bool(as_severity(key)))
                # Beside a list of findings, or alone, these hold what the tool says about its run.
                if key in ("warnings", "messages") and not (
                    path or _lists_lines(item) or "statistics" in record
                ):
                    expected = expected and bool(record.keys() & {"critical", "suggestions"})
                if isinstance(item, dict) or not has_text or holds_list or expected or _lists_lines(item):
                    self.read(item, named or path, expected and isinstance(item, list), depth + 1)
        concern = as_text(record.get("securityconcerns"))
        # PR-Agent's free text usually repeats one of its findings.
        if concern and len(self.findings) == before and not re.match(r"no(?:ne)?\b|n/a", concern, re.I):
            self._add({"message": concern}, None, None, None)
        if len(self.findings) == before and not holds_list:
            if has_text and (listed or (path and (depth == 0 or is_note))):
                self._add(record, path, None, None)
            else:
                self.has_unread_entries |= listed

    def _place(self, record: Fields) -> tuple[str | None, int | None, int | None]:
        holders = [record, *filter(None, (dig(record, name) for name in fields.PLACE_HOLDERS))]
        paths = (h if isinstance(h, str) else _first(h, fields.FILE, as_text) for h in holders)
        path = next(filter(None, paths), None)
        line, end = next((found for found in map(_lines, holders) if found[0] is not None), (None, None))
        if path and not self._locator.tree.resolve(path):
            # The field may be `path:line`, or a link.
            mention = self._numbered(path, None)
            if mention and mention.file:
                path = mention.file
                if line is None:
                    line, end = mention.line, mention.end_line
        if line is None and isinstance(location := record.get("location"), str) and path != location:
            mention = self._numbered(location, path and self._locator.tree.resolve(path))
            line, end = (mention.line, mention.end_line) if mention else (None, None)
        end = end or _first(record, fields.OUTER_END_LINE, as_count)
        if line and end and end > line and _first(record, fields.EXCLUSIVE_END_COLUMN, as_count) == 1:
            end -= 1
        return path, line, end

    def _numbered(self, text: str, file: str | None) -> Mention | None:
        """The first line that the text gives, in `file` if that is known."""
        for mention in self._locator.mentions(text):
            if mention.line and (mention.file == file or not mention.names_file if file else mention.file):
                return mention
        return None

    def _add(self, record: Fields, path: str | None, line: int | None, end: int | None) -> None:
        tree = self._locator.tree
        # Only Greptile's `suggestion` is known to be code.
        fix = _first(
            record, (*fields.FIX, "suggestion") if "securityissue" in record else fields.FIX, as_text
        )
        rule = _first(record, fields.RULE, as_text)
        text = _text(record) or fix or rule or ""
        if rule in fields.FATAL_RULES:
            raise UnusableReview(f"the reviewer could not read its input: {excerpt(f'{path}: {text}')}")
        file = tree.resolve(path) if path else None
        if line is None and (file or not path) and (mention := self._numbered(text, file)):
            file, line, end = file or mention.file, mention.line, mention.end_line
        if line is None and (file or not path):
            quotes = [as_text(record.get(key)) for key in fields.QUOTE]
            # `code` may be the name of a rule.
            quotes += [code] if " " in (code := as_text(record.get("code"))) else []
            file, line, end = self._locator.quotes.find([*quotes, *quoted_code(text)], file) or (
                file,
                None,
                None,
            )
        if path and not file:
            text += f"\n\n(reported at {excerpt(path)}{f':{line}' if line else ''})"
        # The left side is numbered in the old file.
        if record.get("side") in ("LEFT", "old") or record.get("subjecttype") == "file":
            line = 0
        elif record.get("startside") == "LEFT":
            line, end = end, None
        finding = Finding(
            file=file,
            line=line,
            end_line=end,
            text=text,
            severity=_severity(record) or stated_severity(text.partition("\n")[0]),
            confidence=_first(record, fields.CONFIDENCE, as_confidence),
            fix=fix or suggested_code(record, file, tree),
            rule=rule if rule and "\n" not in rule else None,
            repro=_first(record, fields.REPRO, as_text),
        )
        self.findings.append(place(finding, tree))
        check_count(len(self.findings))
