"""An exception for each `ErrorCode` of C++."""


class Error(Exception):
    """The base of all that Troupe raises for a request."""


class InvalidInput(Error, ValueError):
    """The request or its data is wrong, and sending it again cannot help."""


class ModelUnavailable(Error):
    """The model could not be found, fetched, read or fitted into memory."""


class Overloaded(Error):
    """A limit was reached or a device was lost. A later try may succeed."""


class DeadlineExceeded(Error, TimeoutError):
    """The request's `timeout` has passed."""


class Stopped(Error):
    """The runtime is closed, or belongs to the process that this one was forked from."""


class InternalError(Error):
    """A fault in Troupe."""


BY_CODE = {
    "invalid_input": InvalidInput,
    "model_unavailable": ModelUnavailable,
    "overloaded": Overloaded,
    "deadline_exceeded": DeadlineExceeded,
    "stopped": Stopped,
    "internal": InternalError,
}
