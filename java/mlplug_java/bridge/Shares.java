package mlplug.bridge;

import java.util.Arrays;
import weka.core.Instance;
import weka.core.Instances;

/** The MEKA methods that return counts of votes, made to return shares of the voters. */
public final class Shares {
  private Shares() {}

  public static final class RAkEL extends meka.classifiers.multilabel.RAkEL {
    private static final long serialVersionUID = 1L;
    private int[] voters;

    @Override
    public void buildClassifier(Instances data) throws Exception {
      setK(Math.min(getK(), data.classIndex())); // MEKA fails with more than all the labels.
      super.buildClassifier(data);
      voters = new int[data.classIndex()];
      for (int[] subset : kMap) for (int label : subset) voters[label]++;
    }

    @Override
    public double[] distributionForInstance(Instance instance) throws Exception {
      double[] votes = super.distributionForInstance(instance);
      Arrays.setAll(votes, label -> votes[label] / Math.max(voters[label], 1));
      return votes;
    }
  }

  /** One voter for each pair of labels. */
  public static final class FW extends meka.classifiers.multilabel.FW {
    private static final long serialVersionUID = 1L;

    @Override
    public double[] distributionForInstance(Instance instance) throws Exception {
      return divided(super.distributionForInstance(instance), instance.classIndex() - 1);
    }
  }

  public static final class RandomSubspaceML
      extends meka.classifiers.multilabel.meta.RandomSubspaceML {
    private static final long serialVersionUID = 1L;

    @Override
    public double[] distributionForInstance(Instance instance) throws Exception {
      return divided(super.distributionForInstance(instance), getNumIterations());
    }
  }

  private static double[] divided(double[] votes, int voters) {
    return Arrays.stream(votes).map(count -> count / voters).toArray();
  }
}
