"""`duet doctor`: checks the chosen model from end to end."""

from duet.cli.options import BaseUrlOption, ContextOption, DebugOption, ModelOption
from duet.core.errors import DuetError
from duet.core.text import printable


def doctor(
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    context: ContextOption = None,
    debug: DebugOption = False,
) -> None:
    """Check that the chosen model works, and say what to fix. It makes two short calls."""
    from duet.cli.status import StatusLine, agreed_to
    from duet.llm.budget import describe
    from duet.llm.diagnosis import examine
    from duet.llm.server import ServerModel
    from duet.llm.types import Usage
    from duet.session.models import ModelOptions

    chosen = next(iter(ModelOptions(model, base_url, context, debug=debug).choose().values()), None)
    if not isinstance(chosen, ServerModel):
        print("The model is `none`, so there is nothing to check.")
        return
    print(printable(f"Checking {chosen.description}."), flush=True)
    if not agreed_to([chosen]):
        return
    spent: list[Usage] = []
    failed = False
    try:
        for finding in examine(chosen, StatusLine(), spent.append):
            line = f"{finding.verdict:<5}{finding.check:<10}{finding.detail} {finding.how}"
            print(printable(line.rstrip()), flush=True)
            failed = failed or finding.verdict == "FAIL"
    finally:
        chosen.close()
    if failed:
        raise DuetError("This model is not ready. Fix what failed, then run `duet doctor` again.")
    print(f"Ready to play. The check took {describe(sum(spent, Usage()))}.")
