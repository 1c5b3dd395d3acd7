"""What users call: arguments in, a `Task` out to a question in `_ask`, and the answer back."""

import inspect


def hide_annotations(public: object) -> None:
    """Show only names and defaults for a function, or for the methods of a class.

    Spelled out, the types of `count_tours` run to a thousand characters. Type checkers, editors
    and `typing.get_type_hints` still see them.
    """
    for call in vars(public).values() if inspect.isclass(public) else [public]:
        if inspect.isfunction(function := getattr(call, "__func__", call)):
            parameters = inspect.signature(function).parameters.values()
            bare = [it.replace(annotation=it.empty) for it in parameters]
            vars(function)["__signature__"] = inspect.Signature(bare)
