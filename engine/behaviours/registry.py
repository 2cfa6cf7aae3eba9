"""The behaviours by name."""

from engine.behaviours.epsilon_greedy import EPSILON_GREEDY
from engine.behaviours.softmax import SOFTMAX
from engine.behaviours.table import TABLE

BEHAVIOURS = {"epsilon-greedy": EPSILON_GREEDY, "softmax": SOFTMAX, "table": TABLE}
