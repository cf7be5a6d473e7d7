"""`duet setup`: chooses the partner."""


def setup() -> None:
    """Choose who your partner is, check that it works, and keep the choice."""
    from duet.ui.terminal import launch

    launch.set_up()
