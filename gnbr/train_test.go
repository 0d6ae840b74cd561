package gnbr_test

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/gnbr-go/lab/gnbr"
	"github.com/gnbr-go/lab/gnbr/datasets"
)

func trained(t *testing.T, d gnbr.Data, opts gnbr.Options) *gnbr.Model {
	t.Helper()
	m, err := gnbr.Train(t.Context(), d, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func requireClose(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !scalar.EqualWithinAbsOrRel(got, want, tolerance, tolerance) {
		t.Fatalf("%s is %v, want %v", name, got, want)
	}
}

// wavy returns simulated rows in which output o has noise of standard deviation 0.1·(1 + 3o).
func wavy(seed uint64, rows, inputs, outputs int) gnbr.Data {
	rng := rand.New(rand.NewPCG(seed, 0))
	x, y := mat.NewDense(rows, inputs, nil), mat.NewDense(rows, outputs, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return 2*rng.Float64() - 1 }, x)
	y.Apply(func(i, o int, _ float64) float64 {
		return math.Sin(2*x.At(i, 0)+float64(o)) + x.At(i, inputs-1) + 0.1*float64(1+3*o)*rng.NormFloat64()
	}, y)
	return gnbr.FromMatrix(x, y)
}

// A linear model is a Gaussian process, whose answers need neither weights nor a Hessian.
func TestLinearModelMatchesClosedForms(t *testing.T) {
	for _, size := range [][2]int{{40, 3}, {12, 12}, {12, 18}, {9, 40}} { // weight space; row space, dense and low-rank
		rows, inputs := size[0], size[1]
		d, probe := wavy(1, rows, inputs, 1), wavy(2, 5, inputs, 1)
		const alpha, beta = 0.8, 7
		m := trained(t, d, gnbr.Options{Hidden: []int{0}, Scale: gnbr.ScaleNone, Method: gnbr.Fixed, Alpha: alpha, Beta: beta, Tolerance: 1e-9})
		x, y := d.Matrices()
		at, _ := probe.Matrices()
		prior := func(a, b []float64) float64 { return (floats.Dot(a, b) + 1) / (2 * alpha) }
		c := mat.NewSymDense(rows, nil)
		for i := range rows {
			for j := range rows {
				c.SetSym(i, j, prior(x.RawRowView(i), x.RawRowView(j)))
			}
			c.SetSym(i, i, c.At(i, i)+1/(2.0*beta))
		}
		var inverse mat.Dense
		if err := inverse.Inverse(c); err != nil {
			t.Fatal(err)
		}
		n := m.Network()
		logDet, _ := mat.LogDet(c)
		marginal := -(mat.Inner(y.ColView(0), &inverse, y.ColView(0)) + logDet + float64(rows)*math.Log(2*math.Pi)) / 2
		requireClose(t, "the log evidence", n.Evidence.Log(), marginal, 1e-9)
		requireClose(t, "γ", n.Gamma, float64(rows)-mat.Trace(&inverse)/(2*beta), 1e-9)
		fromEigenvalues := 0.0
		for _, lambda := range n.Eigenvalues() {
			fromEigenvalues += lambda / (lambda + 2*alpha)
		}
		requireClose(t, "γ from the eigenvalues", fromEigenvalues, n.Gamma, 1e-9)

		p, err := m.Predict(probe)
		if err != nil {
			t.Fatal(err)
		}
		for i := range probe.Len() {
			k := mat.NewVecDense(rows, nil)
			for j := range rows {
				k.SetVec(j, prior(at.RawRowView(i), x.RawRowView(j)))
			}
			variance := prior(at.RawRowView(i), at.RawRowView(i)) - mat.Inner(k, &inverse, k)
			requireClose(t, "the mean", p.Outputs[0].Mean[i], mat.Inner(k, &inverse, y.ColView(0)), 1e-6)
			requireClose(t, "the curve's error bar", p.Outputs[0].CurveSD[i], math.Sqrt(variance), 1e-8)
			requireClose(t, "an observation's error bar", p.Outputs[0].SD[i], math.Sqrt(variance+1/(2.0*beta)), 1e-8)
		}
	}
}

func TestGNBRMaximisesALinearModelsEvidence(t *testing.T) {
	d, opts := wavy(3, 50, 4, 1), gnbr.Options{Hidden: []int{0}}
	found := trained(t, d, opts).Network()
	for _, change := range [][2]float64{{1.02, 1}, {0.98, 1}, {1, 1.02}, {1, 0.98}} {
		opts.Method, opts.Alpha, opts.Beta = gnbr.Fixed, found.Alpha*change[0], found.Beta*change[1]
		if other := trained(t, d, opts).Network(); other.Evidence.Log() >= found.Evidence.Log() {
			t.Errorf("α and β times %v have the evidence %v, above GNBR's %v", change, other.Evidence.Log(), found.Evidence.Log())
		}
	}
}

func TestJacobianMatchesFiniteDifferences(t *testing.T) {
	d := wavy(4, 11, 3, 2)
	for _, hidden := range [][]int{{0}, {1}, {5}, {3, 2}, {2, 3, 2}} {
		for _, f := range []gnbr.Activation{gnbr.Tanh, gnbr.LogSigmoid, gnbr.Linear} {
			m := trained(t, d, gnbr.Options{Hidden: hidden, Activation: f, Epochs: 1, Scale: gnbr.ScaleNone})
			got, _, err := m.Jacobian(d)
			if err != nil {
				t.Fatal(err)
			}
			want := mat.DenseCopyOf(got)
			fd.Jacobian(want, func(e, w []float64) {
				moved, _ := m.WithWeights(w)
				means, _ := moved.Mean(d)
				floats.SubTo(e, slices.Concat(d.Targets[0].Values, d.Targets[1].Values), slices.Concat(means...))
			}, m.Network().Weights, &fd.JacobianSettings{Formula: fd.Central})
			if !mat.EqualApprox(got, want, 1e-7) {
				t.Errorf("%v %v: the Jacobian differs", m.Network(), f)
			}
		}
	}
}

// Whatever the shape and the path, a converged run satisfies the thesis's equations.
func TestConvergedRunsAreFixedPoints(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for seed := range uint64(24) {
		d := wavy(seed, 60+rng.IntN(200), 1+rng.IntN(4), 1+rng.IntN(2))
		if seed%2 == 0 {
			for range d.Len() {
				d.Weights = append(d.Weights, 0.5+rng.Float64())
			}
		}
		opts := gnbr.Options{
			Hidden: [][]int{{3}, {7}, {3, 2}}[seed%3], Activation: gnbr.Activation(rng.IntN(2)), Seed: seed,
			Priors: gnbr.Priors(rng.IntN(4)), NoisePerOutput: seed%4 < 2, Tolerance: 1e-7,
		}
		if len(opts.Hidden) > 1 { // with an α each, one layer can shrink and the next grow for ever
			opts.Priors = gnbr.PriorsShared
		}
		m := trained(t, d, opts)
		n := m.Network()
		if !n.Stop.Finished() {
			t.Errorf("seed %d, %v: %v", seed, n, n.Stop)
			continue
		}
		j, e, err := m.Jacobian(d)
		h, err2 := m.Hessian(d)
		if err != nil || err2 != nil {
			t.Fatal(err, err2)
		}
		requireClose(t, "E_D", n.ED, floats.Dot(e, e), 1e-10)
		misfit := 0.0
		for i := range e { // weigh each row by the root of its 2β
			root := 1 / math.Sqrt(n.Noise[i/d.Len()])
			floats.Scale(root, j.RawRowView(i))
			e[i] *= root
			misfit += e[i] * e[i] / 2
		}
		requireClose(t, "F", misfit+n.Alpha*n.EW, float64(n.Samples)/2, 1e-5)
		var data, prior, share mat.Dense
		data.Mul(j.T(), j)
		prior.Sub(h, &data)
		var factor mat.Cholesky
		if !factor.Factorize(h) {
			t.Fatalf("seed %d: the Hessian has no factor", seed)
		}
		_ = factor.SolveTo(&share, &data) // a switched-off input makes it ill-conditioned, but only in scale
		requireClose(t, "γ", n.Gamma, mat.Trace(&share), 1e-5)
		var gradient, pull, step mat.VecDense
		gradient.MulVec(j.T(), mat.NewVecDense(len(e), e))
		pull.MulVec(&prior, mat.NewVecDense(len(n.Weights), n.Weights))
		gradient.AddVec(&gradient, &pull)
		_ = factor.SolveVecTo(&step, &gradient)
		requireClose(t, "the fall in F that remains", mat.Dot(&gradient, &step), 0, 1e-5)
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	for _, c := range []struct {
		d      gnbr.Data
		hidden []int
	}{{wavy(6, 5000, 4, 1), []int{20}}, {wavy(7, 1500, 3, 2), []int{5, 4}}, {wavy(8, 110, 60, 1), []int{4}}} {
		opts := gnbr.Options{Hidden: c.hidden, Epochs: 6, Threads: 1, Seed: 9}
		one := trained(t, c.d, opts).Network()
		for _, opts.Threads = range []int{2, 8} {
			if many := trained(t, c.d, opts).Network(); !slices.Equal(one.Weights, many.Weights) || one.Evidence != many.Evidence {
				t.Errorf("%v: %d threads give another network", one, opts.Threads)
			}
		}
	}
}

func TestTrainFindsThatPartsAddUp(t *testing.T) {
	d := wavy(5, 60, 3, 1)
	for i := range d.Len() {
		d.Inputs[2].Values[i] = 1 - d.Inputs[0].Values[i] - d.Inputs[1].Values[i]
	}
	for threads := 1; threads <= 2; threads++ { // a spare thread describes the data beside the run
		relations := trained(t, d, gnbr.Options{Hidden: []int{2}, Threads: threads}).Schema.Relations
		if len(relations) != 1 {
			t.Fatalf("%d threads found %v", threads, relations)
		}
		requireClose(t, "the miss of a mixture", relations[0].Miss([]float64{0.2, 0.3, 0.5}), 0, 1e-9)
	}
}

func TestSweepRunsAreTrainsRuns(t *testing.T) {
	train, test := datasets.SunspotSplit()
	opts := gnbr.Options{Restarts: 3, Seed: 2, Watch: []gnbr.Data{test}, Threads: 4}
	s, err := gnbr.Sweep(t.Context(), train, []int{2, 3}, opts)
	if err != nil {
		t.Fatal(err)
	}
	for i, size := range s.Sizes {
		opts.Hidden, opts.Threads = []int{size}, 1
		if !reflect.DeepEqual(trained(t, train, opts).Network().Weights, s.Best(i).Network().Weights) {
			t.Errorf("S = %d: Sweep and Train differ", size)
		}
	}
	if table := s.Table(); !slices.Equal(table.Header[:6], []string{"S", "E_D", "E_W", "E_T", "N", "γ"}) || table.Rows[1][4] != "13" {
		t.Errorf("the table is\n%v", table)
	}
}

func TestThesisScheduleMovesMuByTens(t *testing.T) {
	var h gnbr.History
	d := datasets.SawCalibrated()
	n := trained(t, d, gnbr.Options{Hidden: []int{6}, Scale: gnbr.ScaleNone, Thesis: true, Observe: h.Record, Watch: []gnbr.Data{d}}).Network()
	if n.Stop.Reason != gnbr.MuLimit || len(h) != n.Epochs+1 || h[0].Alpha != 0 || h[0].Beta != 1 {
		t.Fatalf("%d records of %d epochs, from %+v, ending %v", len(h), n.Epochs, h[0], n.Stop)
	}
	requireClose(t, "the first γ", h[1].Gamma, 19, 1e-12)
	for _, e := range h[1:] {
		requireClose(t, "log₁₀(μ/0.005)", math.Remainder(math.Log10(e.Mu/0.005), 1), 0, 1e-9)
		requireClose(t, "F", e.Beta*e.ED+e.Alpha*e.EW, 50, 1e-12)
		requireClose(t, "the watched error", e.Watched[0], e.ED, 1e-12)
	}
}

func TestPenaltiesAreMinimised(t *testing.T) {
	d := wavy(10, 40, 2, 1)
	for _, opts := range []gnbr.Options{{Centre: 0.3}, {Elimination: 3}, {Frozen: []bool{true, false, false, true, false, false, false, false, true}}} {
		opts.Hidden, opts.Method, opts.Alpha, opts.Tolerance = []int{2}, gnbr.Fixed, 0.05, 1e-9
		opts.Start = []float64{1, 0.2, -0.3, 0.7, 0.1, -0.1, 0.5, 0.4, 0.05}
		m := trained(t, d, opts)
		gradient := fd.Gradient(nil, func(w []float64) float64 {
			moved, _ := m.WithWeights(w)
			f, _ := moved.SquaredError(d)
			for _, v := range w {
				if opts.Elimination > 0 {
					f += opts.Alpha * v * v / (v*v + opts.Elimination*opts.Elimination)
				} else {
					f += opts.Alpha * (v - opts.Centre) * (v - opts.Centre)
				}
			}
			return f
		}, m.Network().Weights, &fd.Settings{Formula: fd.Central})
		for i, g := range gradient {
			if opts.Frozen != nil && opts.Frozen[i] {
				requireClose(t, "a frozen weight", m.Network().Weights[i], opts.Start[i], 0)
			} else {
				requireClose(t, "the gradient", g, 0, 1e-5)
			}
		}
	}
}

func TestStoppedTrainingKeepsTheBestEpoch(t *testing.T) {
	var h gnbr.History
	validation := wavy(12, 30, 1, 1)
	m := trained(t, wavy(11, 25, 1, 1), gnbr.Options{Hidden: []int{12}, Method: gnbr.Stopped, Validation: validation, Patience: 4, Observe: h.Record})
	lowest := floats.MinIdx(h.Series(func(e gnbr.Epoch) float64 { return e.Validation }))
	if n := m.Network(); n.Stop.Reason != gnbr.ValidationRose || n.Epochs != lowest || len(h) != lowest+5 || !slices.Equal(n.Weights, h[lowest].Weights) {
		t.Fatalf("kept epoch %d of %d, where the best is %d: %v", n.Epochs, len(h)-1, lowest, n.Stop)
	}
}

func TestEachOutputGetsItsNoise(t *testing.T) {
	m := trained(t, wavy(13, 1500, 2, 2), gnbr.Options{Hidden: []int{5}, NoisePerOutput: true, Scale: gnbr.ScaleNone})
	requireClose(t, "the first noise level", math.Sqrt(m.Network().Noise[0])/0.1, 1, 0.06)
	requireClose(t, "the second noise level", math.Sqrt(m.Network().Noise[1])/0.4, 1, 0.06)
}

func TestHardCasesEndInSoundModels(t *testing.T) {
	noise := datasets.Sample(func(float64) float64 { return 0 }, 100, 1, 1)
	line := datasets.Truth(func(p float64) float64 { return 3*p - 1 }, 30)
	twins := datasets.Sample(datasets.Sine, 30, 0.1, 1)
	twins.Inputs = append(twins.Inputs, gnbr.Column{Name: "copy", Values: twins.Inputs[0].Values})
	for name, c := range map[string]struct {
		d        gnbr.Data
		opts     gnbr.Options
		maxED    float64
		maxGamma float64
	}{
		"more weights than rows": {datasets.Sample(datasets.Sine, 12, 0.1, 1), gnbr.Options{Hidden: []int{20}}, 1, 12},
		"tiny first weights":     {datasets.SawCalibrated(), gnbr.Options{Hidden: []int{6}, StartScale: 1e-3, Scale: gnbr.ScaleNone}, 2, 12},
		"pure noise":             {noise, gnbr.Options{Hidden: []int{4}}, 100, 6},
		"noiseless curve":        {datasets.Truth(datasets.Sine, 60), gnbr.Options{Hidden: []int{8}, Epochs: 400}, 1e-6, 25},
		"noiseless line":         {line, gnbr.Options{Hidden: []int{0}}, 1e-15, 2},
		"identical inputs":       {twins, gnbr.Options{Method: gnbr.Unregularised, Epochs: 200}, 0.5, 30},
		"a linear hidden layer":  {line, gnbr.Options{Activation: gnbr.Linear}, 1e-9, 2.1},
	} {
		for _, c.opts.Thesis = range []bool{false, true} {
			for c.opts.Seed = range uint64(4) {
				m := trained(t, c.d, c.opts)
				p, err := m.Predict(c.d)
				n := m.Network()
				finite := floats.Sum(slices.Concat(n.Weights, p.Outputs[0].SD, []float64{n.Alpha, n.Evidence.Log()}))
				if err != nil || !(math.Abs(finite) < math.Inf(1) && n.Beta > 0 && n.Gamma >= 0 && n.Gamma <= c.maxGamma+1e-6 && n.ED <= c.maxED) {
					t.Errorf("%s, seed %d, Thesis %v: E_D %v, γ %v, β %v, sum %v, %v, error %v", name, c.opts.Seed, c.opts.Thesis, n.ED, n.Gamma, n.Beta, finite, n.Stop, err)
				}
			}
		}
	}
}

func TestCancellingGivesTheModelSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m, err := gnbr.Train(ctx, wavy(14, 200, 2, 1), gnbr.Options{Observe: func(e gnbr.Epoch) {
		if e.Number == 3 {
			cancel()
		}
	}})
	if err != nil || m.Network().Epochs != 3 || m.Network().Stop.Reason != gnbr.Interrupted {
		t.Fatalf("got %+v, %v", m, err)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, opts := range map[string]gnbr.Options{
		"hidden layers":  {Hidden: []int{3, 0}},
		"Options.Epochs": {Epochs: -1},
		"Options.Alpha":  {Alpha: math.NaN()},
		"Options.Start":  {Start: []float64{1}},
		"Options.Frozen": {Frozen: []bool{true}},
		"Validation":     {Method: gnbr.Stopped},
		"Elimination":    {Elimination: 1},
		`"z"`:            {Groups: [][]string{{"z"}}},
		"GB of memory":   {Hidden: []int{100_000, 100_000}},
		"overflow":       {StartScale: 1e150},
	} {
		if _, err := gnbr.Train(t.Context(), wavy(15, 20, 2, 1), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func TestPriorsPartEvenIfTheSharedOneSettlesAtOnce(t *testing.T) {
	d := datasets.Friedman1(2000, 6, 1, 1)
	if n := trained(t, d, gnbr.Options{Hidden: []int{0}, Priors: gnbr.PriorsPerInput}).Network(); n.Alphas[5] < 100*n.Alphas[3] {
		t.Errorf("the useless input has α = %v, and the strongest %v", n.Alphas[5], n.Alphas[3])
	}
}

func TestScoringRefusesTooFewWeights(t *testing.T) {
	d := wavy(16, 20, 1, 1)
	p := succeed(trained(t, d, gnbr.Options{Hidden: []int{0}}).Predict(d))
	d.Weights = []float64{1}
	if _, err := p.Score(d); err == nil || !strings.Contains(err.Error(), "1 weights for 20 rows") {
		t.Errorf("got %v", err)
	}
}
