package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// fenced returns a random matrix with NaN before, between and after its rows, so that
// a stray read spoils the answer and a stray write spoils the fence.
func fenced(rng *rand.Rand, rows, cols int) Matrix {
	stride := cols + 1 + rng.IntN(5)
	all := slices.Repeat([]float64{math.NaN()}, (rows+2)*stride)
	m := Matrix{rows, cols, stride, all[stride:]}
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = rng.NormFloat64()
		}
	}
	return m
}

func (m Matrix) dense() *mat.Dense {
	d := mat.NewDense(m.Rows, m.Cols, nil)
	for i := range m.Rows {
		d.SetRow(i, m.Row(i))
	}
	return d
}

func agree(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool {
		return math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= 1e-12*(1+math.Abs(x))
	})
}

// atEachLevel runs a test with each set of kernels that this processor has.
func atEachLevel(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	defer func() { active = highestLevel() }()
	for l := range highestLevel() + 1 {
		active = l
		t.Run(Name(), func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 1))) })
	}
}

func panelOf(c, a, b Matrix) panel {
	return panel{
		a: a.Data, aRow: a.Stride, aCol: 1, b: b.Data, bStride: b.Stride, c: c.Data, cStride: c.Stride,
		rows: c.Rows, cols: c.Cols, depth: a.Cols,
	}
}

// requireTwins runs a kernel and its twin on copies of c, and compares them, fences and all.
func requireTwins(t *testing.T, p panel, kernel, twin func(*panel)) {
	t.Helper()
	q := p
	p.c, q.c = slices.Clone(p.c), slices.Clone(p.c)
	kernel(&p)
	twin(&q)
	if !agree(p.c, q.c) {
		t.Fatalf("%d × %d at depth %d: got %v, want %v", p.rows, p.cols, p.depth, p.c, q.c)
	}
}

func TestMulPanelMatchesItsTwin(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for rows := 1; rows <= panelSide(); rows++ {
			for cols := 0; cols <= 56; cols += Lanes {
				for _, depth := range []int{1, 2, 7, 33} {
					p := panelOf(fenced(rng, rows, cols), fenced(rng, rows, depth), fenced(rng, depth, cols))
					p.scale, p.add = -1, true
					requireTwins(t, p, mulPanel, mulPanelPlain)

					transposed := fenced(rng, depth, rows)
					p.a, p.aRow, p.aCol = transposed.Data, 1, transposed.Stride
					p.scale, p.add = 2, false
					requireTwins(t, p, mulPanel, mulPanelPlain)
				}
			}
		}
	})
}

// smallPacked returns a fenced matrix of pairs of small integers in single precision, whose sums
// are exact in any order. The upper half of the fence's NaN is NaN in single precision too.
func smallPacked(rng *rand.Rand, rows, cols int) Matrix {
	m := fenced(rng, rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = joined(float32(rng.IntN(99)-49), float32(rng.IntN(99)-49))
		}
	}
	return m
}

func TestDotPanelsMatchTheirTwins(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for rows := 1; rows <= 9; rows++ {
			for cols := 1; cols <= panelSide(); cols++ {
				for _, depth := range []int{4, 8, 12, 16, 132} {
					c := fenced(rng, rows, cols)
					p := panelOf(c, fenced(rng, rows, depth), fenced(rng, cols, depth))
					requireTwins(t, p, dotPanel, dotPanelPlain)
					p = panelOf(c, smallPacked(rng, rows, depth), smallPacked(rng, cols, depth))
					requireTwins(t, p, packedDotPanel, packedDotPanelPlain)
				}
			}
		}
	})
}

func TestElementwiseKernelsMatchTheirTwins(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for n := 0; n <= 100; n += Lanes {
			m, packed := fenced(rng, 5, n), smallPacked(rng, 2, n)
			twin := m
			twin.Data = slices.Clone(m.Data)
			hadamard(m.Row(0), m.Row(1), m.Row(2), -2, 3)
			hadamardPlain(twin.Row(0), twin.Row(1), twin.Row(2), -2, 3)
			pack(m.Row(3)[:n/2], m.Row(1), m.Row(2))
			packPlain(twin.Row(3)[:n/2], twin.Row(1), twin.Row(2))
			packedHadamard(m.Row(4), packed.Row(0), packed.Row(1))
			packedHadamardPlain(twin.Row(4), packed.Row(0), packed.Row(1))
			addSquares(m.Row(0), &Matrix{2, n, m.Stride, m.Data[m.Stride:]})
			addSquaresPlain(twin.Row(0), &Matrix{2, n, m.Stride, twin.Data[m.Stride:]})
			tanh(m.Row(1))
			tanhPlain(twin.Row(1))
			// A packed element's lower half is too small a part of it for agree to see.
			exact := slices.Equal(m.Row(3), twin.Row(3)) && slices.Equal(m.Row(4), twin.Row(4))
			if !exact || !agree(m.Data, twin.Data) {
				t.Fatalf("length %d: got %v, want %v", n, m.Data, twin.Data)
			}
		}
	})
}

func TestSinglePrecisionIsNearDouble(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		for width := Lanes; width < 700; width += Lanes * (1 + width/30) {
			rows, cols := 1+rng.IntN(7), 1+rng.IntN(20)
			x, y := fenced(rng, rows, width), fenced(rng, 1, width)
			product := func(p Precision) []float64 {
				stored, squared := fenced(rng, rows, p.Len(width)), fenced(rng, cols, p.Len(width))
				for i := range rows {
					p.Store(stored.Row(i), x.Row(i), y.Row(0))
				}
				for j := range cols {
					p.Hadamard(squared.Row(j), stored.Row(0), stored.Row(j%rows))
				}
				c := NewMatrix(rows, cols)
				p.AddMulT(c, stored, squared)
				return c.Data
			}
			double, single := product(Double), product(Single)
			if !floats.EqualApprox(double, single, 1e-3) {
				t.Fatalf("width %d: double gives %v, and single %v", width, double, single)
			}
		}
	})
}

func TestTanhIsAccurate(t *testing.T) {
	atEachLevel(t, func(t *testing.T, rng *rand.Rand) {
		x := []float64{0, 1e-300, -1e-17, 19.9, -20.1, 1e300, math.Inf(-1), math.NaN()}
		for range 20003 {
			x = append(x, rng.NormFloat64()*math.Pow(10, 4*rng.Float64()-3))
		}
		got := slices.Clone(x)
		Tanh(got)
		for i, v := range x {
			want := math.Tanh(v)
			if math.IsNaN(want) != math.IsNaN(got[i]) || math.Abs(got[i]-want) > 1e-15*math.Abs(want) {
				t.Fatalf("tanh(%v) = %v, want %v", v, got[i], want)
			}
		}
	})
}

func TestProductsMatchGonum(t *testing.T) { atEachLevel(t, testProducts) }

func testProducts(t *testing.T, rng *rand.Rand) {
	for _, s := range [][3]int{{1, 4, 4}, {7, 20, 12}, {13, 500, 140}, {199, 8, 520}} {
		m, n, k := s[0], s[1], s[2]
		a, b, c := fenced(rng, m, k), fenced(rng, k, n), fenced(rng, m, n)
		var want, gram mat.Dense
		want.Mul(a.dense(), b.dense())
		Mul(c, Set, a, b)
		check(t, "Mul", c, &want, false)

		want.Reset()
		want.Mul(a.dense().T(), c.dense())
		want.Sub(b.dense(), &want)
		TMul(b, Subtract, a, c)
		check(t, "TMul", b, &want, false)

		gram.Mul(c.dense().T(), c.dense())
		square := fenced(rng, n, n)
		TMulUpper(square, Set, c, c)
		check(t, "TMulUpper", square, &gram, true)

		gram.Reset()
		gram.Mul(a.dense(), a.dense().T())
		full, upper := NewMatrix(m, m), NewMatrix(m, m)
		AddMulT(full, a, a)
		Double.AddMulTUpper(upper, a, a)
		check(t, "AddMulT", full, &gram, false)
		check(t, "AddMulTUpper", upper, &gram, true)
	}
}

func check(t *testing.T, name string, got Matrix, want *mat.Dense, upper bool) {
	t.Helper()
	for i := range got.Rows {
		from := 0
		if upper {
			from = i
		}
		if !floats.EqualApprox(got.Row(i)[from:], want.RawRowView(i)[from:], 1e-9) {
			t.Fatalf("%s, %d × %d: row %d differs", name, got.Rows, got.Cols, i)
		}
	}
}
