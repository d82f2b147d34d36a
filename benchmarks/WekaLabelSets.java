import java.util.*;
import java.util.stream.IntStream;
import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Add;
import weka.filters.unsupervised.attribute.Reorder;

/**
 * LP, RAkEL, CLR and HOMER on Weka's J48, run through WekaBaseline. They stand in for Mulan, which
 * Debian does not package. Labels are counted from 0, and scores are rows of test values by label.
 *
 * <p>-Dlabelsets="0,1,2 1,3,4" gives RAkEL's subsets, and -Dhierarchy="[[0,1],[2,3]]" HOMER's tree.
 * Of equally probable label sets, the first wins.
 */
public class WekaLabelSets {
  static final Set<String> NAMES = Set.of("lp", "rakel", "clr", "homer");
  static final int[] labels = WekaBaseline.labels, features = WekaBaseline.features;

  static double[][] run(String method, Instances train, Instances test) throws Exception {
    double[][] scores = new double[labels.length][test.numInstances()];
    switch (method) {
      case "lp" -> powerset(train, test, IntStream.range(0, labels.length).toArray(), scores, false);
      case "rakel" -> rakel(train, test, scores);
      case "clr" -> clr(train, test, scores);
      default -> {
        Scanner tokens = new Scanner(System.getProperty("hierarchy").replaceAll("[\\[\\]]", " $0 ").replace(',', ' '));
        tokens.next();
        homer(children(tokens), train, test, IntStream.range(0, test.numInstances()).toArray(), scores);
      }
    }
    return scores;
  }

  static boolean has(Instance row, int label) {
    return row.stringValue(labels[label]).equals("1");
  }

  /** The features, and a class of the given number of values that is yet to be filled in. */
  static Instances withClass(Instances data, int count) throws Exception {
    Reorder keep = new Reorder();
    keep.setAttributeIndicesArray(features);
    keep.setInputFormat(data);
    Instances bare = Filter.useFilter(data, keep);
    Add add = new Add();
    add.setAttributeName("the class");
    add.setNominalLabels(String.join(",", IntStream.range(0, count).mapToObj(c -> "c" + c).toList()));
    add.setInputFormat(bare);
    Instances out = Filter.useFilter(bare, add);
    out.setClassIndex(features.length);
    return out;
  }

  static J48 fit(Instances data) throws Exception {
    J48 tree = new J48();
    tree.buildClassifier(data);
    return tree;
  }

  /** Adds to each label of the subset its probability, or a vote if the likeliest set holds it. */
  static void powerset(Instances train, Instances test, int[] subset, double[][] scores, boolean votes) throws Exception {
    String[] bits = new String[train.numInstances()];
    for (int i = 0; i < bits.length; i++) {
      StringBuilder row = new StringBuilder();
      for (int label : subset) row.append(has(train.instance(i), label) ? '1' : '0');
      bits[i] = row.toString();
    }
    String[] sets = new TreeSet<>(Arrays.asList(bits)).toArray(new String[0]);
    Instances data = withClass(train, sets.length), rows = withClass(test, sets.length);
    for (int i = 0; i < bits.length; i++) data.instance(i).setClassValue(Arrays.binarySearch(sets, bits[i]));
    J48 tree = fit(data);
    for (int i = 0; i < rows.numInstances(); i++) {
      double[] p = tree.distributionForInstance(rows.instance(i));
      int best = 0;
      for (int c = 0; c < p.length; c++) if (p[c] > p[best] + 1e-10) best = c;
      for (int c = 0; c < p.length; c++) {
        double weight = votes ? (c == best ? 1 : 0) : p[c];
        for (int j = 0; weight > 0 && j < subset.length; j++) if (sets[c].charAt(j) == '1') scores[subset[j]][i] += weight;
      }
    }
  }

  static void rakel(Instances train, Instances test, double[][] scores) throws Exception {
    int[] voters = new int[labels.length];
    for (String text : System.getProperty("labelsets").split(" ")) {
      int[] subset = Arrays.stream(text.split(",")).mapToInt(Integer::parseInt).toArray();
      powerset(train, test, subset, scores, true);
      for (int label : subset) voters[label]++;
    }
    for (int l = 0; l < labels.length; l++)
      for (int i = 0; i < scores[l].length; i++) scores[l][i] /= Math.max(1, voters[l]);
  }

  static void clr(Instances train, Instances test, double[][] scores) throws Exception {
    Instances all = withClass(train, 2), rows = withClass(test, 2);
    // Label a meets each later label, and last the virtual one, which no row has.
    for (int a = 0; a < labels.length; a++)
      for (int b = a + 1; b <= labels.length; b++) {
        Instances data = new Instances(all, 0);
        for (int i = 0; i < train.numInstances(); i++) {
          boolean wins = has(train.instance(i), a);
          if (b < labels.length && wins == has(train.instance(i), b)) continue;
          data.add(all.instance(i));
          data.lastInstance().setClassValue(wins ? 1 : 0);
        }
        if (data.numInstances() == 0) continue;
        J48 tree = fit(data);
        for (int i = 0; i < rows.numInstances(); i++) {
          int winner = tree.distributionForInstance(rows.instance(i))[1] >= 0.5 ? a : b;
          if (winner < labels.length) scores[winner][i]++;
        }
      }
    for (double[] label : scores) for (int i = 0; i < label.length; i++) label[i] /= labels.length;
  }

  /** The labels under a node, and its children; a leaf has none. */
  record Node(List<Integer> labels, List<Node> children) {}

  static List<Node> children(Scanner tokens) {
    List<Node> out = new ArrayList<>();
    for (String token = tokens.next(); !token.equals("]"); token = tokens.next()) {
      if (token.equals("[")) {
        List<Node> below = children(tokens);
        out.add(new Node(below.stream().flatMap(node -> node.labels.stream()).toList(), below));
      } else out.add(new Node(List.of(Integer.parseInt(token)), List.of()));
    }
    return out;
  }

  static void homer(List<Node> children, Instances train, Instances test, int[] asked, double[][] scores) throws Exception {
    if (train.numInstances() == 0) return;
    Instances data = withClass(train, 2), rows = withClass(test, 2);
    for (Node child : children) {
      Instances members = new Instances(train, 0);
      for (int i = 0; i < train.numInstances(); i++) {
        Instance row = train.instance(i);
        boolean isMember = child.labels.stream().anyMatch(label -> has(row, label));
        data.instance(i).setClassValue(isMember ? 1 : 0);
        if (isMember) members.add(row);
      }
      J48 tree = fit(data);
      IntStream.Builder passed = IntStream.builder();
      for (int i : asked) {
        double p = tree.distributionForInstance(rows.instance(i))[1];
        if (p >= 0.5) passed.add(i);
        if (p >= 0.5 == child.children.isEmpty()) for (int label : child.labels) scores[label][i] = p;
      }
      if (!child.children.isEmpty()) homer(child.children, members, test, passed.build().toArray(), scores);
    }
  }
}
