package mlplug.bridge;

import java.util.Arrays;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import weka.classifiers.AbstractClassifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.WeightedInstancesHandler;

/**
 * Stands in for a Python base learner. It holds only the number of its model, so MEKA may copy it
 * by serialisation, and the model itself stays in the Python estimator.
 */
public final class PythonClassifier extends AbstractClassifier implements WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  /** Set by {@link Runner} for the length of a fit or a prediction. */
  static final ThreadLocal<ToIntFunction<Task>> TRAINER = new InheritableThreadLocal<>();

  static final ThreadLocal<Answers> ANSWERS = new InheritableThreadLocal<>();

  private int model;

  /** What Python trains a model on. */
  public static final class Task {
    public final Table table;
    public final int[] valueCounts;
    public final int[] classes;
    public final int classCount;
    public final double[] weights;

    Task(Instances data) {
      table = new Table(data.stream().map(Table.Row::new).collect(Collectors.toList()));
      valueCounts =
          IntStream.range(0, data.numAttributes())
              .filter(column -> column != data.classIndex())
              .map(column -> data.attribute(column).numValues())
              .toArray();
      classes = data.stream().mapToInt(row -> (int) row.classValue()).toArray();
      classCount = data.numClasses();
      weights = data.stream().mapToDouble(Instance::weight).toArray();
    }
  }

  @Override
  public void buildClassifier(Instances data) throws Exception {
    if (!data.classAttribute().isNominal()) {
      throw new Exception("this method needs a regressor as its base, not a classifier");
    }
    Instances labelled = new Instances(data);
    labelled.deleteWithMissingClass();
    model = TRAINER.get().applyAsInt(new Task(labelled));
  }

  @Override
  public double classifyInstance(Instance instance) {
    return ANSWERS.get().of(model, instance)[instance.numClasses()];
  }

  @Override
  public double[] distributionForInstance(Instance instance) {
    return Arrays.copyOf(ANSWERS.get().of(model, instance), instance.numClasses());
  }

  @Override
  public String toString() {
    return "Python model " + model;
  }
}
