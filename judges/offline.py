"""A judge with no model. It accepts only a finding that gives the code that undoes the plant.

A true finding in plain words is rejected, so scores from this judge are lower bounds.
"""

import re
from dataclasses import replace

from judges.listing import lines_of
from judges.quotes import Quote, quotes
from judges.undo import TokenEdit, tokens
from judges.verdict import Claim, Defect, Verdict

# Each quote is searched for in the plant, so a limit on their number keeps the time linear.
_MAX_QUOTES = 200


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# These are matched against the prose just before a quote...
_OFFERS = _words(
    r"(?:\b(?:(?:should|must|ought to|needs? to|has to|could|might|may)"
    r"(?: \w+ly| just| still)? (?:be|read|say|have been)"
    r"|use|try|write|pass|return|catch|call|add|set|restore|missing|forgot|meant?|expected|want|needs?"
    r"|(?:try|consider|suggest|by) (?:us|add|pass|return|catch|call)ing"
    r"|(?:change|revert|switch|set|update|correct|fix)(?: \w+){0,3} to"
    r"|replace(?: \w+){0,3} with)(?: only| just)?(?: an?| the)?"
    r"|\b(?:fix|fixed|suggestion|suggested \w+|correction|recommendation|instead|correct \w+)(?: is)?"
    r"|\bfix:(?: \w+){0,2} (?:to|from|with|when|test|raise|assign))[\s:*]*$"
)
_FIX_CLAUSE = _words(r"\bfix:(?: \w+){1,3} $")
_REMOVES = _words(r"\b(?:drop|remove|delete)(?: (?:the|this|that))?(?: (?:stray|extra|line))?[\s:]*$")
_DENIES = _words(
    r"(?:\b(?:not|never|no need to|avoid)|n['\u2019]t)(?: (?:be|use|using|write|call|add|need|remove|drop"
    r"|delete|return|pass|catch|(?:change|replace|revert|switch)(?: \w+){0,2}))?(?: the| an?)?[\s:]*$"
)
_STARTS_ITEM = _words(r"(?::|\n *(?:[-*]|\d+[.)])?|\b(?:or|maybe|perhaps|possibly))\s*$")
_REPLACES = _words(r"\b(?:replace|change|swap)(?: the)?\s*$")
_AFTER_OR = _words(
    r"\b(?:either|or|alternatively|one of|any of|another (?:option|possibility))\b[,:]?(?: \w+){0,4}[\s:]*$"
)
# ...these against the prose just after one...
_BEFORE_OR = _words(r"[\s,;.(?]*(?:[-*]\s+)?(?:or|alternatively)\b")
_CONDEMNS = _words(r"\s*(?:here )?(?:would|is|was) (?:be )?(?:wrong|incorrect|a bug|break|fail|crash)")
_APPROVES = _words(
    r"\s*(?:here )?(?:is|looks) (?:correct|right|fine|good)(?: here| as written)?\s*(?:[.;,!]|$)"
)
# ...and these against all the prose between two.
_OLD_THEN_NEW = _words(
    r"\s*(?:with|to|by|for|-+>|=>|→|(?:\w+ ){0,2}(?:should|must|needs to|ought to) (?:\w+ ){0,2}\w+)[\s:]*"
)
_NEW_THEN_OLD = _words(r"[\s,(]*(?:not|became|was (?:changed to|replaced (?:by|with)))\s*")
_EITHER_WAY = _words(r"[\s,]*(?:instead of|rather than|in place of)\s*")
_LIST_GAP = _words(r"\s*(?:[,/|;]|[,;]?\s*or|[.,]?\s*\n\s*(?:[-*]|\d+[.)]))?\s*")


def offline_judge(defect: Defect, claim: Claim, /) -> Verdict:
    edit = TokenEdit(defect)
    # The plant's own description is no rival guess, whatever code it quotes.
    rest = claim.text.removeprefix(defect.description)
    text = rest if rest.lstrip().startswith("Fix:") else claim.text
    found = quotes(text, defect) + _fix_field(claim.fix, edit)
    if len(found) > _MAX_QUOTES:
        return Verdict(False, 0.5, "The finding quotes too many pieces of code to tell which is its fix.")
    found = _with_roles(found, edit)
    fixes = [quote for quote in found if _undoes(quote, edit)]
    if not fixes:
        return Verdict(False, 0.5, "The finding does not give the code that undoes the plant.")
    if _has_alternatives(found, fixes, edit):
        return Verdict(False, 0.5, "The finding offers several alternatives for one place.")
    return Verdict(True, 1.0, "The finding gives the code that undoes the plant.")


def _fix_field(fix: str | None, edit: TokenEdit) -> list[Quote]:
    """The field should hold code, but reviewers also put a diff or a sentence there."""
    if fix is None:
        return []
    whole = Quote(fix, suggested=True)
    if edit.is_planted(fix) or _undoes(whole, edit):
        return [whole]
    return quotes(fix, edit.defect) or [whole]


def _with_roles(found: list[Quote], edit: TokenEdit) -> list[Quote]:
    """Marks the quotes that the prose offers as fixes, and drops those that it argues against."""
    result: list[Quote] = []
    for index, quote in enumerate(found):
        previous = found[index - 1] if index else None
        following = found[index + 1] if index + 1 < len(found) else None
        if _DENIES.search(quote.before) or _CONDEMNS.match(quote.after):
            continue
        if _APPROVES.match(quote.after) and edit.is_planted(quote.code) and quote.code.strip():
            return []
        if _REPLACES.search(quote.before) and following:
            continue
        offered = quote.suggested or quote.old is not None or bool(_OFFERS.search(quote.before))
        # Any verb may lead from "Fix:" to an expression, but "Fix: document `x`" only mentions a name.
        offered = offered or bool(_FIX_CLAUSE.search(quote.before) and not _is_name(quote.code))
        if _is_own_sentence(quote) and not edit.is_planted(quote.code):
            offered = offered or (edit.is_original(quote.code) and not edit.is_beside(quote.code))
        if quote.old is not None:
            pass
        elif _REMOVES.search(quote.before):
            quote, offered = replace(quote, code="", old=quote.code), True
        elif previous and _OLD_THEN_NEW.fullmatch(quote.before):
            if _DENIES.search(previous.before) or re.search(r"\bnot\b", quote.before):
                continue
            # "`x` to `y`" is a replacement only after a verb that says so.
            is_preposition = quote.before.strip(" :\n").lower() in ("with", "to", "by", "for")
            if not is_preposition or re.search(r"(?i)\b(replac|chang|swap|switch|revert)", previous.before):
                quote, offered = replace(quote, old=previous.code), True
        elif previous and _EITHER_WAY.fullmatch(quote.before):
            # "Uses x instead of y" offers y, but "use x instead of y" rejects it.
            if _OFFERS.search(previous.before):
                continue
            quote = replace(quote, old=previous.code)
        elif following and (_NEW_THEN_OLD.fullmatch(quote.after) or _EITHER_WAY.fullmatch(quote.after)):
            quote = replace(quote, old=following.code)
        elif result and _LIST_GAP.fullmatch(quote.before):
            offered = offered or result[-1].suggested
        result.append(replace(quote, suggested=offered))
    return result


def _is_own_sentence(quote: Quote) -> bool:
    """As in "Stops too early. `continue` here."."""
    starts = re.search(r"(?:^|[.?!] )$", quote.before)
    return bool(starts and not quote.bare and re.match(r"(?: here| instead)?[.;](?: |$)", quote.after))


def _is_name(code: str) -> bool:
    return bool(re.fullmatch(r"[\w.]+(?:\(\))?", code.strip())) or len(tokens(code)) == 1


def _undoes(quote: Quote, edit: TokenEdit) -> bool:
    if quote.old is not None and edit.is_undone_by(quote.old, quote.code):
        return True
    if quote.suggested and edit.is_original(quote.code):
        # A diff that only adds a line which is already there fixes nothing.
        return quote.old is None or not edit.is_planted(quote.code)
    if not edit.is_restored_by(quote.code):
        return False
    if quote.suggested:
        # A short fix that is aimed at another piece of the line does not fix this one.
        aimed_elsewhere = quote.old and edit.is_planted(quote.old) and len(tokens(quote.code)) == 1
        return not aimed_elsewhere
    # Unless it is offered as a fix, a name or nearby code may be mentioned for any reason.
    return not (quote.bare or _is_name(quote.code) or edit.is_visible(quote.code))


def _has_alternatives(found: list[Quote], fixes: list[Quote], edit: TokenEdit) -> bool:
    for fix in fixes:
        if _AFTER_OR.search(fix.before) or _BEFORE_OR.match(fix.after):
            return True
        if fix.bare and re.match(r"[,;][^.\n]* or ", fix.after):
            return True
        if len(lines_of(fix.code)) > 1 and any(map(edit.is_other_version, edit.added_lines(fix.code))):
            return True
    one_word = any(len(tokens(fix.code)) == 1 for fix in fixes)
    mentioned = set()
    for quote in found:
        if quote in fixes or (quote.code.strip() and quote.code in edit.defect.description):
            continue
        changes_plant = quote.old is not None and quote.old.strip() and edit.is_planted(quote.old)
        if quote.suggested and changes_plant and not quote.bare:
            return True
        if edit.is_other_version(quote.code):
            is_item = _STARTS_ITEM.search(quote.before) or _LIST_GAP.fullmatch(quote.before)
            if quote.suggested or (is_item and any(_same_shape(quote.code, fix.code) for fix in fixes)):
                return True
            if not quote.bare and len(tokens(quote.code)) > 1:
                mentioned.add(quote.code)
        is_word = not quote.bare and len(tokens(quote.code)) == 1
        if quote.suggested and one_word and is_word and not edit.is_planted(quote.code):
            return True
    # An explanation may need a variant or two of the code, but only beside a fix that is marked as one.
    return len(mentioned) > (2 if any(fix.suggested for fix in fixes) else 0)


def _same_shape(first: str, second: str) -> bool:
    """Both start and end alike, as versions of one expression do."""
    a, b = tokens(first), tokens(second)
    return min(len(a), len(b)) > 1 and (a[0], a[-1]) == (b[0], b[-1])
