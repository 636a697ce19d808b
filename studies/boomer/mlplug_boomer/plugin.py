from mlplug import Component, hookimpl


@hookimpl
def mlplug_classifiers() -> list[Component]:
    return [Component("boomer", "mlplug_boomer.boomer:Boomer", "Boosted multi-label rules")]
