"""A replay as a worked solution: a sum for each step, and for each other entry that the step changed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.core.mdp import World
from engine.core.records import Echo, Update
from engine.explain.updates import explain, toward_line
from engine.formula.rounding import bracketed
from engine.formula.symbols import entry_sign
from engine.formula.terms import Line, Role, Term, line, plain
from engine.i18n import number, tr
from engine.timeline.update_log import with_returns

_MAX_REWARDS = 6  # that are written out in a return


class Working(NamedTuple):
    step: int | None  # None for an entry that the step above changed indirectly
    sum: Line
    reason: str

    def text(self) -> str:
        return f"{f'{self.step}.' if self.step else '':<5} {plain(self.sum)}\n{'':<5} {self.reason}"


def other_echoes(update: Update) -> Iterator[Echo]:
    """Without the trace of the step's own entry, which is the update itself."""
    own = (update.state, update.action, None)
    return (echo for echo in update.echoes if (echo.state, echo.action, echo.next_state) != own)


class WorkedSolution:
    """A sequence of workings. Each is put into words only when asked for, so a long solution costs little."""

    def __init__(self, updates: Sequence[Update], world: World) -> None:
        self.world = world
        self.as_run = updates
        self.updates = with_returns(updates)
        self._rows = [
            (index, echo)
            for index, update in enumerate(self.updates)
            for echo in (None, *(echo for echo in other_echoes(update) if echo.new != echo.old))
        ]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, row: int) -> Working:
        index, echo = self._rows[row]
        update = self.updates[index]
        if echo is not None:
            return self._traced(update, echo) if echo.next_state is None else self._imagined(update, echo)
        if self.as_run[index].target is None:
            return self._returned(index)
        said = explain(update, self.world)
        return Working(update.step, said.sum, " ".join(filter(None, (said.move, said.look_ahead, said.switch))))

    def step_at(self, row: int) -> int | None:
        index, echo = self._rows[row]
        return self.updates[index].step if echo is None else None

    def _returned(self, index: int) -> Working:
        """Monte Carlo's update stands at the first visit, where a student would write it."""
        update = self.updates[index]
        move = explain(self.as_run[index], self.world).move
        if update.target is None:
            return Working(update.step, (Term(tr("No update: this is not a first visit.")),), move)
        return Working(
            update.step,
            toward_line(update, update.own_echo, self.world),
            f"{move} {self._return(index, update.target)}",
        )

    def _return(self, index: int, total: float) -> str:
        terms = []
        gamma = number(self.updates[index].gamma)
        remark = ""
        for update in self.as_run[index : index + _MAX_REWARDS]:
            terms.append(update.reward)
            if update.cut_off and not update.terminal:
                terms.append(update.ahead)
                remark = " " + tr("The steps break off, so the last term is the present estimate.")
            if ended := update.ends:
                break
        powers = ["", *(f"{gamma}{power} · " for power in ["", *"²³⁴⁵⁶"])]
        written = " + ".join(
            power + (bracketed(number(term)) if power else number(term))
            for power, term in zip(powers, terms, strict=False)
        )
        result = f" {_sign(total, *terms)} {number(total)}" if len(terms) > 1 else ""
        return f"G = {written}{'' if ended else ' + …'}{result}.{remark}"

    def _imagined(self, update: Update, echo: Echo) -> Working:
        assert echo.next_state is not None
        message = tr(
            "An imagined step, which the model says leads to {state}.", state=self.world.state_label(echo.next_state)
        )
        return Working(None, toward_line(update, echo, self.world), message)

    def _traced(self, update: Update, echo: Echo) -> Working:
        error = update.td_error
        share = update.td_error * echo.weight
        alpha = (echo.new - echo.old) / share if update.by_count else update.alpha  # 1/n is each entry's own
        factors = " · ".join(bracketed(number(factor)) for factor in (alpha, error, echo.weight))
        total = line(
            f"<name> ← <old> + {factors} {_sign(echo.old, alpha, error, echo.weight, echo.new)} <new>",
            name=Term(entry_sign(self.world, echo.state, echo.action), Role.OLD),
            old=Term(number(echo.old), Role.OLD),
            new=Term(number(echo.new), Role.OLD),
        )
        return Working(None, total, tr("An earlier pair shares the error: α · TD error · its trace."))


def _sign(*values: float) -> str:
    return "=" if all(number(value) == number(value, 13) for value in values) else "≈"
