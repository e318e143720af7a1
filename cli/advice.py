"""An error in words, with the flags that resolve it."""

from ..analysis.files.errors import AmbiguousTableError, NeedsCodeError, WrongProblemError
from ..model.mistakes import explain_error
from .parser import flag_for


def explain(error: BaseException) -> str | None:
    """None for a bug of ours."""
    match error:
        case AmbiguousTableError():
            flags = [f"--features {','.join(choice.features)} --rules {choice.rules}" for choice in error.choices]
            width = max(map(len, flags))
            lines = [
                f"{text:<{width}}   safe in {choice.safe_states}, optimal in {choice.optimal_states}"
                for text, choice in zip(flags, error.choices, strict=True)
            ]
            return "\n  ".join([error.question, *lines])
        case NeedsCodeError():
            flag = flag_for(error.setting)
            return f"{error.args[0]} Pass {flag} again to use that code, or {flag} {error.stock}."
        case WrongProblemError():
            return (
                f"{error} Open it with smartcab {'taxi --policy' if error.found == 'taxi' else 'evaluate'} or report."
            )
    return explain_error(error)
