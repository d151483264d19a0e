"""Change one place of a certificate's records at random."""

JUNK = [
    None,
    True,
    -1,
    0,
    1,
    0.5,
    2**31,
    2**63,
    -(2**63),
    10**40,
    "",
    "1",
    [],
    [[]],
    [0],
    [None],
    {},
    float("nan"),
]


def mutate(records, rng):
    container = records
    if not container:
        return
    while True:
        key = rng.choice(list(container)) if isinstance(container, dict) else rng.randrange(len(container))
        value = container[key]
        if not (isinstance(value, dict | list) and value and rng.random() < 0.85):
            break
        container = value
    action = rng.randrange(4)
    if action == 0:
        del container[key]
    elif action == 1 or type(value) is not int:
        container[key] = rng.choice(JUNK)
    else:
        container[key] = rng.choice([value + 1, value - 1, -value, value << 62])
