"""A student, who has one printed sheet and the textbook, and sees nothing of the world or of the engine's exercise."""

import re
from fractions import Fraction
from html import unescape
from types import SimpleNamespace

from engine.algorithms.registry import ALGORITHMS
from engine.core.moves import ARROWS
from engine.settings import SETTINGS, Settings
from tests.engine.textbook import Textbook

WORDS = {arrow: word for word, arrow in ARROWS.items()}
UNSTATED = {"alpha": 0.123, "gamma": 0.123, "epsilon": 0.987, "temperature": 98.7, "lambda": 0.123, "n": 17}


def text_of(markup):
    return unescape(re.sub("<[^>]*>", "", markup.replace("<br>", " "))).replace("\xa0", " ").strip()


def number(text):
    return float(Fraction(text.replace("−", "-")))


def action_of(text):
    """`→` and `→ east` are both east."""
    return WORDS.get(text[:1], text)


class Page:
    """What can be read in the markup of one sheet."""

    def __init__(self, markup):
        self.text = text_of(markup.replace("<", "   <"))
        self.code = re.search(r"\b[A-Z]{3}-[A-Z]{3}\b", self.text)[0]
        self.tables = [
            [[text_of(cell) for cell in re.findall("<td[^>]*>(.*?)</td>", row)] for row in table.split("</tr>")[:-1]]
            for table in re.findall("border-collapse.*?</table>", markup)
        ]
        title = re.search("Exercise: (.*?)   ", self.text)[1]
        stated = {"algorithm": next(name for name, algorithm in ALGORITHMS.items() if algorithm.title == title)}
        for name, setting in SETTINGS.items():
            if found := re.search(f"  {re.escape(setting.label)} = (.*?)  ", self.text):
                names = {title: choice for choice, title in (setting.choices or {}).items()}
                stated[name] = (names | {"yes": True, "no": False}).get(found[1], found[1])
        if "every visit is updated" in self.text:
            stated["visits"] = "every"
        self.settings = Settings().changed(UNSTATED | stated)

    def tables_with(self, heading):
        return [table for table in self.tables if any(cell.startswith(heading) for cell in table[0])]

    def blanks_after(self, words):
        """The labels of the blanks under a question."""
        if words not in self.text:
            return []
        question = re.split(r"\d\.   ", self.text.split(words)[1])[0]
        return re.findall(r"(?:\? *|all\. *|_  +)([^_?]*?)(?::| =) _", question.split("give them ")[-1])

    def answers(self):
        """(question, step, state, action) → the answer."""
        if self.tables_with("outcomes"):
            return dict(self._plan())
        return dict(self._learn())

    def _learn(self):
        values, (headings, *rows) = self.tables
        rows = [dict(zip(headings, row, strict=True)) for row in rows]
        book = PageTextbook(values, rows, self.settings)
        results = book.work(delayed="a dash on a row" in self.text)
        for row, result in zip(rows, results, strict=True):
            action = "" if book.on_v else action_of(row.get("a", ""))
            yield (1, int(row["step"]), row["s"], action), result
        question = 2
        if entries := self.blanks_after("What are these values"):
            for entry in entries:
                state, _, action = entry[2:-1].partition(", ")
                yield (question, None, state, action_of(action)), book.value(state, action_of(action))
            question += 1
        for state in self.blanks_after("which action is greedy"):
            q = {action: book.value(state, action) for action in book.slots[state]}
            yield (question, None, state, ""), best_of(q)

    def _plan(self):
        v = {}
        for table in self.tables:
            if table[0][:2] == ["s", "V"]:
                v |= {row[at]: number(row[at + 1]) for row in table[1:] for at in range(0, len(row), 2) if row[at]}
        model = self._model()

        def sums(state, values):
            return {
                action: sum(p * (r + self.settings.gamma * (values[to] if to else 0)) for p, to, r in outcomes)
                for action, outcomes in model[state].items()
            }

        is_round = "Evaluate π" in self.text
        if is_round:
            policy = {state: action_of(action) for state, action in self.tables[0][1:]}
            v |= dict.fromkeys(policy, 0.0)
            for _ in range(8000):
                v |= {state: sums(state, v)[action] for state, action in policy.items()}
        question = 1 + is_round
        for state in model:
            q = sums(state, v)
            yield (1, None, state, ""), v[state] if is_round else max(q.values())
            if is_round or len(q) > 1:
                yield from (((question, None, state, action), q[action]) for action in q)
            if len(q) > 1:
                yield (question + 1, None, state, ""), best_of(q)
            if "in place" in self.text:
                v[state] = max(q.values())

    def _model(self):
        """state → action → [(P, s′ or None if it is terminal, R)]. A state's name is only on its first row."""
        model = {}
        for headings, *rows in self.tables_with("outcomes"):
            for row in rows:
                if len(row) == len(headings):
                    actions = model[row.pop(0)] = {}
                action = "" if headings[1].startswith("outcomes") else action_of(row.pop(0))
                actions[action] = [
                    (number(p), None if to.endswith("†") else to, number(r))
                    for p, to, r in re.findall(r"\((\S+); (.*?); (\S+)\)", row[0])
                ]
        return model


def best_of(q):
    return " = ".join(sorted(action for action in q if q[action] > max(q.values()) - 1e-9))


class PageTextbook(Textbook):
    """The plain rules, in a world that is only the sheet's table of values. It notes each row's result."""

    def __init__(self, values, rows, settings):
        headings, *lines = values
        self.on_v = headings[1] == "V"
        self.rows = rows
        self.numbers = {line[0]: state for state, line in enumerate(lines)}
        if headings[1] == "action: Q":
            given = {line[0]: dict(re.findall(r"(\S+): (\S+)", line[1])) for line in lines}
        else:
            names = [""] if headings[0] == "state" else list(map(action_of, headings[1:]))
            given = {line[0]: dict(zip(names, line[1:], strict=True)) for line in lines}
        self.slots = {}
        q = {}
        for state, cells in given.items():
            self.slots[state] = {name: slot for slot, name in enumerate(cells) if cells[name] != "–"}
            q |= {(self.numbers[state], slot): number(cells[name]) for name, slot in self.slots[state].items()}
        actions = [*self.slots.values(), {}]
        world = SimpleNamespace(size=len(actions), actions_of=actions.__getitem__, starting_q=lambda: q)
        super().__init__(world, settings)
        self.rest = None
        self.q = Noting(self.q)
        self.v = Noting(self.v)

    def mean(self, state, chances):
        return super().mean(state, chances) if self.rest is None else self.rest

    def value(self, state, action):
        if self.on_v:
            return self.v[self.numbers[state]]
        return self.q[self.numbers[state], self.slots[state][action]]

    def work(self, delayed):
        """The new value for each row. A delayed update goes on the first row of its episode that waits for it."""
        table = self.v if self.on_v else self.q
        results = [None] * len(self.rows)
        waiting = []
        for index, row in enumerate(self.rows):
            step = self._step(row)
            own = step.state if self.on_v else (step.state, step.action)
            waiting.append((index, own))
            table.changes.clear()
            self.learn(step)
            if not delayed:
                results[index] = table[own]
                continue
            for key, value in table.changes:
                place = next(place for place in waiting if place[1] == key)
                waiting.remove(place)
                results[place[0]] = value
            if step.ends:
                waiting.clear()
        return results

    def _step(self, row):
        name, _, ending = row["s′"].partition(" (")
        terminal = ending == "terminal)"
        rest = re.search(r"worth (\S+)\)", ending)
        self.rest = number(rest[1]) if rest else None
        next_action = row.get("a′", "–")
        return SimpleNamespace(
            state=self.numbers[row["s"]],
            action=0 if self.on_v else self.slots[row["s"]][action_of(row.get("a", ""))],
            reward=number(row["r"]),
            next_state=len(self.numbers) if terminal else self.numbers[name],
            next_action=0 if next_action == "–" else self.slots[name][action_of(next_action)],
            terminal=terminal,
            cut_off=ending.startswith("cut off"),
            ends=bool(ending),
        )


class Noting(dict):
    """A table that lists the changes that are made to it."""

    def __init__(self, values):
        super().__init__(values)
        self.changes = []

    def __setitem__(self, key, value):
        super().__setitem__(key, value)
        self.changes.append((key, value))
