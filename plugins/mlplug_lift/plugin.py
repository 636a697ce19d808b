from mlplug import Component, hookimpl


@hookimpl
def mlplug_transformers() -> list[Component]:
    summary = "LIFT's features: distances to clusters of each label's positives and negatives"
    return [Component("lift_features", "mlplug_lift:LIFTFeatures", summary)]


@hookimpl
def mlplug_classifiers() -> list[Component]:
    return [
        Component("lift", "mlplug_lift:LIFT", "A classifier for each label, on its own features"),
        Component("mlrbf", "mlplug_lift:MLRBF", "RBF network with centres from each label's rows"),
    ]
