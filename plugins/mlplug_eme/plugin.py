from mlplug import Component, hookimpl


@hookimpl
def mlplug_classifiers() -> list[Component]:
    return [
        Component(
            "eme", "mlplug_eme:EME", "Evolves an ensemble of label powersets on label subsets"
        ),
    ]
