package mlplug.bridge;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import weka.core.Instance;

/**
 * Lets Python predict in batches, although MEKA asks about one row at a time.
 *
 * <p>A new question is noted and answered with a guess. Python then answers all the noted
 * questions at once, and each row that met a guess is predicted again.
 */
final class Answers {
  /** From a model's number and rows to, for each row, its probabilities and then its class. */
  private final BiFunction<Integer, Table, double[]> python;

  private final Map<Integer, Map<Table.Row, double[]>> known = new HashMap<>();
  private final Map<Integer, Set<Table.Row>> open = new HashMap<>();

  boolean mayGuess = true;
  long guesses;
  long cellsHeld;

  Answers(BiFunction<Integer, Table, double[]> python) {
    this.python = python;
  }

  synchronized double[] of(int model, Instance instance) {
    Table.Row row = new Table.Row(instance);
    double[] answer = known.computeIfAbsent(model, key -> new HashMap<>()).get(row);
    if (answer != null) return answer;
    if (!mayGuess) return python.apply(model, new Table(List.of(row)));

    open.computeIfAbsent(model, key -> new LinkedHashSet<>()).add(row);
    guesses++;
    cellsHeld += row.size() + instance.numClasses();
    double[] guess = new double[instance.numClasses() + 1];
    guess[0] = 1; // Most labels are absent, so a chain mostly goes on as it really will.
    return guess;
  }

  void askPython() {
    open.forEach(
        (model, questions) -> {
          List<Table.Row> rows = new ArrayList<>(questions);
          double[] answers = python.apply(model, new Table(rows));
          int width = answers.length / rows.size();
          for (int i = 0; i < rows.size(); i++) {
            double[] answer = Arrays.copyOfRange(answers, i * width, (i + 1) * width);
            known.get(model).put(rows.get(i), answer);
          }
        });
    open.clear();
  }
}
