from mlplug import Component, hookimpl


@hookimpl
def mlplug_classifiers() -> list[Component]:
    return [
        Component("boomer", "mlplug_boomer.boomer:Boomer", "Gradient boosted multi-label rules")
    ]
