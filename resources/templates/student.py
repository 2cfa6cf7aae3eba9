"""Write the update rules yourself, then compare them with qboard's:

    qboard check cliff THIS_FILE.py

Each function is given one step, and returns the new value of Q(state, action). It may instead write that value
into `q` and return nothing. A function that still raises NotImplementedError is skipped.

    q[state][action]    the table before the update, with rows for this step's two states. Like an array, it has a
                        number for every action. Where the action is not available, or the state is terminal, that
                        number means nothing.
    step.state          where the agent was, such as "B2"
    step.action         what it did, such as "east"
    step.reward         what it was paid
    step.next_state     where it arrived
    step.next_actions   the actions that are available there; none in a terminal state
    step.next_action    the one that it takes next; None in a terminal state
    step.terminal       True if the next state is terminal
    step.cut_off        True if the episode stops here only because its time is up
    alpha, gamma        the learning rate and the discount

What you print during the first wrong update is shown with it.
"""


def q_learning(q, step, alpha, gamma):
    """Move toward the reward plus the discounted value of the best next action."""
    raise NotImplementedError


def sarsa(q, step, alpha, gamma):
    """Move toward the reward plus the discounted value of the action that is taken next."""
    raise NotImplementedError


def expected_sarsa(q, step, alpha, gamma, epsilon):
    """Move toward the reward plus the discounted mean of the next values under the ε-greedy policy.

    With chance epsilon, that policy picks among all the available actions, the best included.
    """
    raise NotImplementedError
