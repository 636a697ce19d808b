from mlplug import Component, hookimpl
from mlplug_weka.requirements import JAVA, WEKA

NEEDS = (WEKA, JAVA)


@hookimpl
def mlplug_classifiers() -> list[Component]:
    learners = [
        ("weka.j48", "mlplug_weka:J48", "Weka's own J48 decision tree"),
        ("weka.classifier", "mlplug_weka:WekaClassifier", "Any Weka classifier, by command line"),
    ]
    return [Component(*learner, role="single-label", requires=NEEDS) for learner in learners]


@hookimpl
def mlplug_transformers() -> list[Component]:
    summary = "Any Weka attribute filter, by command line"
    return [Component("weka.filter", "mlplug_weka:WekaFilter", summary, requires=NEEDS)]
