"""Whatever stops a command, as the error that the user is shown."""

from calibrate.errors import CalibrationError


def as_error(cause: BaseException) -> CalibrationError:
    if isinstance(cause, CalibrationError):
        return cause
    if isinstance(cause, KeyboardInterrupt):
        return CalibrationError("interrupted", "Interrupted before a result was reached.")
    if isinstance(cause, OSError):
        return CalibrationError("system", f"{cause}. Check that path, its permissions and the free space.")
    import traceback  # Slow, and this module is imported before signals are handled.

    place = traceback.extract_tb(cause.__traceback__)[-1]
    return CalibrationError(
        "internal",
        "A fault in review-calibration; please report it. "
        f"{type(cause).__name__}: {cause} ({place.filename}:{place.lineno})",
    )
