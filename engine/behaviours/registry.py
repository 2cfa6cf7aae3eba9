"""The behaviours by name."""

from engine.behaviours.epsilon_greedy import EPSILON_GREEDY
from engine.behaviours.softmax import SOFTMAX
from engine.behaviours.table import TABLE
from engine.behaviours.ucb import UCB

BEHAVIOURS = {behaviour.name: behaviour for behaviour in (EPSILON_GREEDY, SOFTMAX, UCB, TABLE)}
