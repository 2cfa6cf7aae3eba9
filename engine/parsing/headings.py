"""What a column holds, as told by its heading, in English and in Italian."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache


class Role(StrEnum):
    """The kinds of column that a table of steps or a Q table may have."""

    STATE = "state"
    ACTION = "action"
    REWARD = "reward"
    NEXT_STATE = "next_state"
    NEXT_ACTION = "next_action"
    EPISODE = "episode"
    DONE = "done"
    TERMINATED = "terminated"
    TRUNCATED = "truncated"
    STEP = "step"  # counts the steps, perhaps anew in each episode
    INDEX = "index"  # numbers the rows
    VALUE = "value"
    ALPHA = "alpha"
    GAMMA = "gamma"
    WEIGHT = "weight"  # says that a row stands for more or less than one step
    REMARK = "remark"  # a comment, or a result of the learning that wrote the table


def _joined(firsts: str, seconds: str) -> str:
    return " ".join(first + second for first in firsts.split() for second in seconds.split())


_STATE = "state s obs observation stato osservazione"
_ACTION = "action a act azione"
_BEFORE = "current cur curr old prev previous from start starting initial source this"
_AFTER = "next new nxt to successor following resulting end final landing prossimo prossima nuovo nuova"
_LATER = "' t+1 tp1 +1 2 p prime dash next new after successivo successiva seguente prossimo"
_NUMBER = "n no nr num number id idx index numero"
_HEADINGS = {
    Role.STATE: (
        _STATE,
        _joined(_STATE, "t 0 id idx index name old before attuale corrente iniziale dipartenza"),
        _joined(_BEFORE, _STATE),
        "from da stati states idstatefrom statefrom idstate",
    ),
    Role.ACTION: (_ACTION, _joined(_ACTION, "t 0 id idx index name taken chosen scelta"), "azioni move mossa idaction"),
    Role.REWARD: (
        "reward r rew rwd ricompensa ricompense premio rinforzo immediatereward ricompensaimmediata",
        _joined("r reward", "t t+1 ' received observed"),
    ),
    Role.NEXT_STATE: (
        _joined(_STATE, _LATER),
        _joined(_AFTER, _STATE),
        "to next ns idstateto stateto statodiarrivo statofinale statisuccessivi",
    ),
    Role.NEXT_ACTION: (_joined(_ACTION, _LATER), _joined("next new nxt prossima nuova", _ACTION)),
    Role.EPISODE: (
        "episode ep epi episodio episodi trial trajectory traj rollout game partita",
        _joined("episode ep episodio trial", _NUMBER),
        _joined(_NUMBER + " i", "episode ep episodio"),
    ),
    Role.DONE: ("done isdone finished ended end episodeend episodeover gameover fine finito fatto",),
    Role.TERMINATED: ("terminated terminal term termination isterminal isterminated terminato terminale",),
    Role.TRUNCATED: ("truncated trunc truncation istruncated timeout timelimittruncated cutoff troncato",),
    Role.STEP: ("step t time timestep passo tempo", _joined("step passo", _NUMBER)),
    Role.INDEX: (
        _NUMBER,
        "i k row riga iter iteration sample transition unnamed0 unnamed01 level0 globalstep",
    ),
    Role.VALUE: ("value q v val valore valori qvalue qval qsa valoreq statevalue actionvalue q0 v0",),
    Role.ALPHA: ("alpha alfa α lr learningrate stepsize tassodiapprendimento",),
    Role.GAMMA: ("gamma γ discount discountfactor sconto",),
    Role.WEIGHT: ("probability prob p probabilità count times frequency weight volte peso",),
    Role.REMARK: (
        "note nota comment commento remark info timestamp date data seed epsilon ε old new target vecchio nuovo",
        "signal oldh newh segnale hvecchio hnuovo",
        "tderror delta δ return g ritorno visits visite oldq newq qold qnew greedy explore explored exploration",
        "totalreward cumulativereward cumreward episodereward episodereturn rewardtotal rewardcumulative",
    ),
}
_COLUMNS = {heading: column for column, groups in _HEADINGS.items() for group in groups for heading in group.split()}
_PRIMES = str.maketrans("′’‘´`ʹ", "''''''")
_NOISE = re.compile(r"[\s_\-{}()\[\]$\\*#.:?°^]")
_WITH_SYMBOL = re.compile(r"(.+?)\s*[(\[](.*)[)\]]|(.+)[\s,]+(\S+)")
_LATER_COLUMNS = {Role.STATE: Role.NEXT_STATE, Role.ACTION: Role.NEXT_ACTION}
_LONGEST_HEADING = 60


@lru_cache(maxsize=4096)
def column_called(heading: str) -> Role | None:
    """The kind of column with this heading, such as `Reward (r)`, `next_obs` or `Episode #`; None if it is unknown."""
    if len(heading) > _LONGEST_HEADING:
        return None
    text = unicodedata.normalize("NFKC", heading.strip("` ").translate(_PRIMES)).casefold().replace("−", "-")
    if text == "#":
        return Role.INDEX
    if re.search(r"t\s*-\s*1", text):  # one step earlier, which the dropped hyphen would hide
        return None
    if text.endswith("_") and (later := _LATER_COLUMNS.get(_look_up(text) or Role.REMARK)):
        return later  # `s_` is how some programs spell s′
    if column := _look_up(text):
        return column
    parts = _WITH_SYMBOL.fullmatch(text)
    if parts is None:
        return None
    word = _look_up(parts[1] or parts[3])
    symbol = _look_up(parts[2] or parts[4] or "")
    if word is not None and symbol is _LATER_COLUMNS.get(word, word):
        return symbol
    if parts[1] or word is symbol:  # brackets may hold anything, such as a unit or `s, a`
        return word
    return None


def _look_up(text: str) -> Role | None:
    word = _NOISE.sub("", text)
    if word not in _COLUMNS and len(word) > 3:
        word = word.removesuffix("s")
    return _COLUMNS.get(word)


def columns_called(headings: list[str]) -> list[Role | None]:
    """The kinds of a row of headings. `s1` is the next state beside `s` or `s0`, and the state beside `s2`."""
    columns = [column_called(heading) for heading in headings]
    for index, heading in enumerate(headings):
        word = _NOISE.sub("", heading.casefold())
        column = _COLUMNS.get(word.removesuffix("1"))
        if columns[index] is None and column in _LATER_COLUMNS:
            if column in columns:
                columns[index] = _LATER_COLUMNS[column]
            else:
                columns[index] = column
    return columns
