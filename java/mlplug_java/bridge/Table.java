package mlplug.bridge;

import java.util.Arrays;
import java.util.List;
import weka.core.Instance;

/** Rows on their way to Python, as a CSR matrix without the class column. */
public final class Table {
  public final double[] values;
  public final int[] columns;
  public final int[] starts;

  Table(List<Row> rows) {
    starts = new int[rows.size() + 1];
    for (int i = 0; i < rows.size(); i++) starts[i + 1] = starts[i] + rows.get(i).size();
    values = new double[starts[rows.size()]];
    columns = new int[values.length];
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      System.arraycopy(row.values, 0, values, starts[i], row.size());
      System.arraycopy(row.columns, 0, columns, starts[i], row.size());
    }
  }

  /** A snapshot of an instance's non-zero features: MEKA reuses and changes its instances. */
  static final class Row {
    private final double[] values;
    private final int[] columns;

    Row(Instance instance) {
      double[] found = new double[instance.numValues()];
      int[] places = new int[found.length];
      int count = 0, target = instance.classIndex();
      for (int stored = 0; stored < found.length; stored++) {
        int column = instance.index(stored);
        if (column == target || instance.valueSparse(stored) == 0) continue;
        found[count] = instance.valueSparse(stored);
        places[count++] = column < target ? column : column - 1;
      }
      values = Arrays.copyOf(found, count);
      columns = Arrays.copyOf(places, count);
    }

    int size() {
      return values.length;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Row
          && Arrays.equals(values, ((Row) other).values)
          && Arrays.equals(columns, ((Row) other).columns);
    }

    @Override
    public int hashCode() {
      return 31 * Arrays.hashCode(values) + Arrays.hashCode(columns);
    }
  }
}
