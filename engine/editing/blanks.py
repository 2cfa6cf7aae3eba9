"""The worlds that a new document starts as."""

BLANKS = {
    "grid": '''gamma = 0.9
step_reward = -1
map = """
. . . . . . G
. . . . . . .
. . . . . . .
. . . . . . .
S . . . . . .
"""

[cells]
G = { terminal = true, reward = 10 }
''',
    "graph": """gamma = 0.9
start = ["s1"]
transitions = [
  { from = "s1", action = "a1", to = "s2" },
  { from = "s2", action = "a1", to = "s3", reward = 1 },
]

[states]
s1 = { at = [0, 0] }
s2 = { at = [1, 0] }
s3 = { at = [2, 0], terminal = true }
""",
    "chase": '''gamma = 0.9
step_reward = -1
map = """
. . . . .
. . . . .
. . . . .
. . . . .
. . . . .
"""

[cat]
chase = 0.8
reward = -100

[cheese]
reward = 50
''',
}
