from mlplug import Component, hookimpl

_LEARNERS = [
    ("logistic", "Logistic", "Logistic regression with an L2 penalty"),
]


@hookimpl
def mlplug_classifiers() -> list[Component]:
    return [
        Component(name, f"mlplug_learners:{target}", summary, role="single-label")
        for name, target, summary in _LEARNERS
    ]
