from mlplug import Component, hookimpl


@hookimpl
def mlplug_classifiers() -> list[Component]:
    return [
        Component("ranksvm", "mlplug_ranking:RankSVM", "Large-margin ranking of the labels"),
        Component("bpmll", "mlplug_ranking:BPMLL", "Neural network that ranks the labels"),
    ]
