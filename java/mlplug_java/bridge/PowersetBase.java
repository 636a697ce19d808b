package mlplug.bridge;

import weka.classifiers.SingleClassifierEnhancer;
import weka.core.Instance;
import weka.core.Instances;

/**
 * The base learner of a label powerset. When all rows have one set of labels there is only one
 * class, which Weka's learners refuse, and then nothing is trained.
 */
public final class PowersetBase extends SingleClassifierEnhancer {
  private static final long serialVersionUID = 1L;
  private boolean constant;

  @Override
  public void buildClassifier(Instances data) throws Exception {
    constant = data.numClasses() == 1;
    if (!constant) m_Classifier.buildClassifier(data);
  }

  @Override
  public double classifyInstance(Instance instance) throws Exception {
    return constant ? 0 : m_Classifier.classifyInstance(instance);
  }

  @Override
  public double[] distributionForInstance(Instance instance) throws Exception {
    return constant ? new double[] {1} : m_Classifier.distributionForInstance(instance);
  }

  @Override
  public String toString() {
    return constant ? "One set of labels" : m_Classifier.toString();
  }
}
