package likelihood

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/gnbr-go/lab/gnbr/internal/vec"
)

func TestLossesMatchFiniteDifferences(t *testing.T) {
	log, logit := Link{Log, -1, 2, 0.3, 50}, Link{Logit, -1, 2, -0.4, 0}
	all := []Likelihood{{Link: log, Power: 1}, {Link: log, Power: 1.5}, {Link: log, Power: 2}, {Link: logit}}
	rapid.Check(t, func(t *rapid.T) {
		l := rapid.SampledFrom(all).Draw(t, "likelihood")
		output, target := rapid.Float64Range(-3, 3).Draw(t, "output"), rapid.Float64Range(-0.9, 1).Draw(t, "target")
		half := func(target float64) func(float64) float64 {
			return func(a float64) float64 {
				return l.Linearise([]float64{a}, []float64{0}, []float64{target}, []float64{1.5}) / 2
			}
		}
		e, root := []float64{output}, []float64{0}
		l.Linearise(e, root, []float64{target}, []float64{1.5})
		mean, slope := l.Mean(output)
		central := &fd.Settings{Formula: fd.Central}
		for name, pair := range map[string][2]float64{
			"gradient":    {e[0] * root[0], fd.Derivative(half(target), output, central)},
			"information": {root[0] * root[0], fd.Derivative(half(mean), output, &fd.Settings{Formula: fd.Central2nd})},
			"least":       {0, half(mean)(output)},
			"slope":       {slope, fd.Derivative(func(a float64) float64 { m, _ := l.Mean(a); return m }, output, central)},
		} {
			if !scalar.EqualWithinAbsOrRel(pair[0], pair[1], 1e-4, 1e-4) {
				t.Fatalf("%s: got %v, want %v", name, pair[0], pair[1])
			}
		}
	})
}

// The rows are enough for the product of their chances to underflow, and their weights come in runs.
func TestBinomialDevianceIsThatOfTheDistribution(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		rows, spread := rapid.IntRange(1, 3000).Draw(t, "rows"), rapid.Float64Range(0, 3).Draw(t, "spread")
		run, trials := rapid.SampledFrom([]int{1, 7, rows}).Draw(t, "run"), float64(rapid.IntRange(1, 3).Draw(t, "trials"))
		outputs, targets, given, want := make([]float64, rows), make([]float64, rows), make([]float64, rows), 0.0
		for i := range rows {
			outputs[i], given[i] = spread*rng.NormFloat64(), float64((i/run+1)%3)
			law := distuv.Binomial{N: trials, P: Logistic(outputs[i] + 0.2), Src: rng}
			successes := law.Rand()
			targets[i] = successes / trials
			saturated := distuv.Binomial{N: trials, P: vec.Clamp(targets[i], 1e-15, 1-1e-15)}
			want += given[i] * given[i] * 2 * (saturated.LogProb(successes) - law.LogProb(successes)) / trials
		}
		l := Likelihood{Link: Link{Function: Logit, Unit: 1, Offset: 0.2}, Bernoulli: trials == 1}
		got := l.Linearise(outputs, make([]float64, rows), targets, given)
		if !scalar.EqualWithinAbsOrRel(got, want, 1e-9, 1e-9) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSteadyLikelihoodsWeighEveryOutputAlike(t *testing.T) {
	if !(Likelihood{}).Steady() {
		t.Error("squared errors are not steady")
	}
	log, logit := Link{Function: Log, Unit: 1}, Link{Function: Logit, Unit: 1}
	for _, l := range []Likelihood{{Link: log, Power: 1}, {Link: log, Power: 1.5}, {Link: log, Power: 2}, {Link: logit}} {
		root := make([]float64, 2)
		l.Linearise([]float64{-1, 2}, root, []float64{0.5, 0.5}, ones(2))
		if l.Steady() != (root[0] == root[1]) {
			t.Errorf("%+v has the roots %v, but Steady is %v", l, root, l.Steady())
		}
	}
}

func TestSureMistakeHasItsFullCostAndGradient(t *testing.T) {
	l := Likelihood{Link: Link{Function: Logit, Unit: 1}, Bernoulli: true}
	e, root := []float64{500, -500, 500, -500}, make([]float64, 4)
	deviance := l.Linearise(e, root, []float64{0, 1, 1, 0}, ones(4))
	if floats.Mul(e, root); deviance != 2000 || !floats.EqualApprox(e, []float64{1, -1, 0, 0}, 1e-12) {
		t.Errorf("the deviance is %v, and the gradient %v", deviance, e)
	}
}

var shapes = []Shape{
	{},
	{Support: Support{Kind: Positive}, Tail: Tail{4, 0.7}},
	{Support: Support{Kind: Positive}, Family: Gamma, Tail: Tail{Scale: 1}},
	{Support: Support{Kind: Positive}, Family: LogNormal, Tail: Tail{Scale: 1}},
	{Support: Support{Kind: Positive}, Family: Gamma, Tail: Tail{Scale: 1}, Zeros: []float64{-1, -0.5}},
	{Support: Support{Kind: Count}, Family: NegativeBinomial, Tail: Tail{Scale: 1}},
	{Support: Support{Kind: Count}},
	{Support: Support{Proportion, 10}, Family: Beta, Tail: Tail{Scale: 1}},
}

func TestDistributionsHaveTheirMoments(t *testing.T) {
	const mean, sd, steps = 4.0, 2.5, 4000
	for _, s := range shapes {
		if s.Family == Student && s.Kind != "" {
			continue // a bound moves its moments
		}
		d, values := s.At(mean, sd), make([]float64, steps)
		for i := range values {
			values[i] = d.Quantile((float64(i) + 0.5) / steps)
		}
		if m, v := stat.MeanStdDev(values, nil); math.Abs(m-mean) > 0.01 || math.Abs(v-sd) > 0.03 {
			t.Errorf("%+v has the moments %v and %v", s, m, v)
		}
	}
}

func TestDensitiesAgreeWithQuantiles(t *testing.T) {
	for _, s := range shapes {
		d := s.At(4, 2.5)
		upper := d.Quantile(0.9)
		if s.Kind != Count {
			density := 1 / fd.Derivative(d.Quantile, 0.9, &fd.Settings{Formula: fd.Central})
			if got := math.Exp(d.LogProb(upper)); !scalar.EqualWithinRel(got, density, 1e-4) {
				t.Errorf("%+v has the density %v, want %v", s, got, density)
			}
			continue
		}
		below := 0.0
		for k := range int(upper) {
			below += math.Exp(d.LogProb(float64(k)))
		}
		if below >= 0.9 || below+math.Exp(d.LogProb(upper)) < 0.9 {
			t.Errorf("%+v has %v below its quantile %v", s, below, upper)
		}
	}
}

func TestNoBoundIsImpossible(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(shapes).Draw(t, "shape")
		_, high := s.Bounds()
		mean := min(math.Pow(10, rapid.Float64Range(-12, 12).Draw(t, "mean")), high)
		sd := math.Pow(10, rapid.Float64Range(-14, 12).Draw(t, "sd"))
		for _, shape := range []Shape{s, s.OfMean()} {
			lower, upper := Interval(shape.At(mean, sd), 0.95)
			if !shape.Holds(lower) || !shape.Holds(upper) || lower > upper {
				t.Fatalf("%+v gives %v to %v", shape, lower, upper)
			}
		}
	})
}

func TestFitShapeFindsTheFamily(t *testing.T) {
	src := rand.NewPCG(1, 0)
	for want, draw := range map[Family]func(mean float64) float64{
		Student:   func(mean float64) float64 { return max(distuv.Normal{Mu: mean, Sigma: mean / 2, Src: src}.Rand(), 0) },
		Gamma:     func(mean float64) float64 { return distuv.Gamma{Alpha: 4, Beta: 4 / mean, Src: src}.Rand() },
		LogNormal: func(mean float64) float64 { return mean * distuv.LogNormal{Mu: -0.11, Sigma: 0.47, Src: src}.Rand() },
	} {
		var s Sample
		for i := range 1500 {
			mean := 1 + float64(i)/100
			s.Observed, s.Mean, s.SD = append(s.Observed, draw(mean)), append(s.Mean, mean), append(s.SD, mean/2)
		}
		if got := FitShape(Shape{Support: Support{Kind: Positive}}, s); got.Family != want {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		values []float64
		want   Support
	}{
		{[]float64{-1, 0, 2}, Support{Kind: Number}},
		{[]float64{0, 1, 1}, Support{Kind: Binary}},
		{[]float64{0, 0.2, 0.9}, Support{Proportion, 1}},
		{[]float64{12.5, 100, 100, 100}, Support{Proportion, 100}},
		{[]float64{0.01, 0.02}, Support{Kind: Positive}},
		{[]float64{0, 3, 7}, Support{Kind: Count}},
		{[]float64{5, 6, 5, 7}, Support{Kind: Positive}},
		{[]float64{120000, 95000}, Support{Kind: Positive}},
	} {
		if got := Find(c.values, false); got != c.want {
			t.Errorf("%v: got %v, want %v", c.values, got, c.want)
		}
	}
}

func TestFitTail(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	draws := func(draw func() float64) []float64 {
		return vec.Map(vec.Range(3000), func(int) float64 { return draw() })
	}
	if freedom, scale := FitTail(draws(r.NormFloat64)); !math.IsInf(freedom, 1) || scale != 1 {
		t.Errorf("normal errors are given %v degrees of freedom and the scale %v", freedom, scale)
	}
	freedom, scale := FitTail(draws(distuv.StudentsT{Sigma: 0.7, Nu: 4, Src: r}.Rand))
	if math.Abs(freedom-4) > 0.6 || math.Abs(scale-0.7) > 0.04 {
		t.Errorf("t with 4 degrees of freedom and the scale 0.7 is given %v and %v", freedom, scale)
	}
}
