"""The ways in which the server refuses a request, each with its HTTP status."""

from likewise.kb.errors import LikewiseError


class ForbiddenError(LikewiseError):
    """The server was not started in a way that allows this."""


class NotFoundError(LikewiseError):
    """An address names something that is not there, or is someone else's."""


class ClosedFileError(NotFoundError):
    """An address names an upload that its visitor does not have open."""


class OverloadedError(LikewiseError):
    """A request ran out of time, or the server has no room for it."""


STATUSES: dict[type[LikewiseError], int] = {
    ForbiddenError: 403,
    NotFoundError: 404,
    OverloadedError: 503,
    LikewiseError: 400,
}


def kind_of(error: LikewiseError) -> type[LikewiseError]:
    return next(kind for kind in STATUSES if isinstance(error, kind))
