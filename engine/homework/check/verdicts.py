"""Comparing a function's answers with the right updates, and naming the likely mistake."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.homework.check.cases import Case
from engine.homework.check.code_mistakes import code_mistakes, systematic_mistake
from engine.homework.mistakes import mistakes_behind

_ERRORS_OF_NO_ACTION = ("KeyError: None", "ValueError", "IndexError", "ZeroDivisionError")
_NO_ACTIONS = "The next state is terminal: it has no actions, and nothing lies ahead."
_SKIPS_THE_LAST = "The step that ends the episode makes no update. It needs one, with the reward alone as its target."
_NOT_STORED = "The new value is neither stored in the table nor returned."
_NOT_RETURNED = "The function returns nothing, and leaves the table as it was. Is a `return` missing?"
_ERROR_OF_A_NAME = "can't multiply sequence by non-int of type 'float'"


class Answer(NamedTuple):
    """What one call came to: a value, or a fault in its place."""

    value: float | None = None
    returned: bool = True
    fault: str | None = None
    unwritten: bool = False
    printed: str = ""
    tuple_key: bool = False  # whether the table was used as q[state, action]
    stopped: bool = False  # whether the process ended in this call
    given: Sequence[str] = ()  # the call in words, if the function does not have the template's shape
    layout: str | None = None  # of the table that such a function was given


@dataclass(frozen=True, eq=False)
class Verdict:
    """How one function did."""

    function: str  # the name that the template gives it
    defined_as: str  # its name in the student's file
    cases: int  # that were tried
    wrong: int
    is_usual: bool  # whether it has one of the usual shapes, rather than the template's
    case: Case | None = None  # the first that is wrong, with its answer and the likely mistake
    answer: Answer | None = None
    mistake: str | None = None


def judge(function: str, defined_as: str, tried: list[tuple[Case, Answer]]) -> Verdict:
    """The verdict on a function's answers."""
    wrong = [(case, answer) for case, answer in tried if not _agrees(case, answer)]
    is_usual = any(answer.given for _, answer in tried)
    if not wrong:
        return Verdict(function, defined_as, cases=len(tried), wrong=0, is_usual=is_usual)
    case, answer = wrong[0]
    return Verdict(
        function,
        defined_as,
        cases=len(tried),
        wrong=len(wrong),
        is_usual=is_usual,
        case=case,
        answer=answer,
        mistake=_likely_mistake(wrong),
    )


def _likely_mistake(wrong: list[tuple[Case, Answer]]) -> str | None:
    """The mistake that gives every wrong answer to steps like the first, and the most wrong answers in all.

    Terminal steps, cut-offs and the others are taken apart, since code has a branch for each, with its own mistakes.
    """
    values = [(case, answer.value) for case, answer in wrong if answer.value is not None]
    first = wrong[0][0].record
    candidates = _mistakes(*wrong[0])
    if any(answer.fault == wrong[0][1].fault and not case.record.terminal for case, answer in wrong):
        candidates = [mistake for mistake in candidates if mistake != _NO_ACTIONS]
    votes: Counter[str] = Counter()
    for case, answer in wrong:
        mistakes = _mistakes(case, answer)
        votes.update(mistakes)
        like_the_first = case.record.terminal == first.terminal and case.record.cut_off == first.cut_off
        if like_the_first and not answer.stopped:
            candidates = [mistake for mistake in candidates if mistake in mistakes]
    if not candidates and len(values) == len(wrong):
        return systematic_mistake(values)
    return max(candidates, key=votes.__getitem__, default=None)


def _agrees(case: Case, answer: Answer) -> bool:
    return answer.value is not None and abs(answer.value - case.record.new) <= case.tolerance


def _mistakes(case: Case, answer: Answer) -> list[str]:
    """Every known mistake that gives this wrong answer."""
    if answer.tuple_key:
        return ["The table is a dict of rows: write q[state][action], not q[state, action]."]
    if answer.value is None:
        fault = str(answer.fault)
        if "cannot unpack non-iterable types.SimpleNamespace" in fault:
            return ["The step is no tuple. Take its parts by name, as step.state, or as arguments of their own."]
        if _ERROR_OF_A_NAME in fault:
            return ["An action's name or a whole list is used as a number. The max must be of the actions' values."]
        if case.record.terminal and any(error in fault for error in _ERRORS_OF_NO_ACTION):
            return [_NO_ACTIONS]
        return []
    mistakes = []
    if not answer.returned and answer.value == case.record.old:  # which another mistake may also give, by chance
        if case.record.terminal:
            mistakes.append(_SKIPS_THE_LAST)
        mistakes.append(_NOT_STORED if answer.given else _NOT_RETURNED)
    mistakes += mistakes_behind(case.as_given, answer.value, case.tolerance, case.next_row)
    for mistake, value in code_mistakes(case, answer.layout):
        if abs(answer.value - value) <= case.tolerance:
            mistakes.append(mistake)
    return list(dict.fromkeys(mistakes))
