package kernel

// Mode says what a product does to its destination.
type Mode int

// The modes.
const (
	Set Mode = iota
	Add
	Subtract
)

// The blocks that a product keeps in the second-level cache: depthBlock × widthBlock of b in
// a·b, and heightBlock × dotBlock of a in a·bᵀ. Width and height hold whole tiles at every level.
const (
	depthBlock  = 128
	widthBlock  = 240
	heightBlock = 192
	dotBlock    = 512
)

// Mul combines a·b into c, whose number of columns must be a multiple of Lanes.
func Mul(c Matrix, mode Mode, a, b Matrix) {
	conform(c.Rows == a.Rows && a.Cols == b.Rows)
	a.check()
	multiply(c, mode, a.Data, a.Stride, 1, b, false)
}

// TMul combines aᵀ·b into c, whose number of columns must be a multiple of Lanes.
func TMul(c Matrix, mode Mode, a, b Matrix) { transposed(c, mode, a, b, false) }

// TMulUpper is TMul for the upper triangle of c. What it leaves below is undefined.
func TMulUpper(c Matrix, mode Mode, a, b Matrix) { transposed(c, mode, a, b, true) }

func transposed(c Matrix, mode Mode, a, b Matrix, upper bool) {
	conform(c.Rows == a.Cols && a.Rows == b.Rows)
	a.check()
	multiply(c, mode, a.Data, 1, a.Stride, b, upper)
}

func multiply(c Matrix, mode Mode, a []float64, aRow, aCol int, b Matrix, upper bool) {
	conform(c.Cols == b.Cols && c.Cols%Lanes == 0)
	b.check()
	c.check()
	if b.Rows == 0 && mode == Set {
		c.Clear()
	}
	p := panel{aRow: aRow, aCol: aCol, bStride: b.Stride, cStride: c.Stride, scale: 1}
	if mode == Subtract {
		p.scale = -1
	}
	side, width := panelSide(), widthBlock
	if b.Rows <= depthBlock/2 {
		width *= 2
	}
	for k := 0; k < b.Rows; k += depthBlock {
		p.depth, p.add = min(depthBlock, b.Rows-k), mode != Set || k > 0
		for j := 0; j < c.Cols; j += width {
			end := min(j+width, c.Cols)
			for i := 0; i < c.Rows; i += side {
				from := j
				if upper {
					from = max(j, i)
				}
				if from >= end {
					break
				}
				p.rows, p.cols = min(side, c.Rows-i), end-from
				p.a, p.b, p.c = a[i*aRow+k*aCol:], b.Data[k*b.Stride+from:], c.Data[i*c.Stride+from:]
				mulPanel(&p)
			}
		}
	}
}

// AddMulT adds a·bᵀ to c. The rows of a and b must be a multiple of Lanes long.
func AddMulT(c, a, b Matrix) { addDots(c, a, b, false, Double) }

func addDots(c, a, b Matrix, upper bool, precision Precision) {
	conform(c.Rows == a.Rows && c.Cols == b.Rows && a.Cols == b.Cols && a.Cols%Lanes == 0)
	a.check()
	b.check()
	c.check()
	side := panelSide()
	p := panel{aRow: a.Stride, bStride: b.Stride, cStride: c.Stride}
	for k := 0; k < a.Cols; k += dotBlock {
		p.depth = min(dotBlock, a.Cols-k)
		for i := 0; i < c.Rows; i += heightBlock {
			for j := 0; j < c.Cols; j += side {
				p.rows, p.cols = min(heightBlock, c.Rows-i), min(side, c.Cols-j)
				if upper {
					p.rows = min(p.rows, j+side-i)
				}
				if p.rows <= 0 {
					continue
				}
				p.a, p.b, p.c = a.Data[i*a.Stride+k:], b.Data[j*b.Stride+k:], c.Data[i*c.Stride+j:]
				if precision == Single {
					packedDotPanel(&p)
				} else {
					dotPanel(&p)
				}
			}
		}
	}
}

// Hadamard sets dst[i] = a[i]·b[i]. The length of dst must be a multiple of Lanes.
func Hadamard(dst, a, b []float64) { ScaledHadamard(dst, a, b, 1, 0) }

// ScaledHadamard sets dst[i] = scale·a[i]·b[i] + shift.
func ScaledHadamard(dst, a, b []float64, scale, shift float64) {
	conform(len(dst)%Lanes == 0 && len(a) >= len(dst) && len(b) >= len(dst))
	hadamard(dst, a, b, scale, shift)
}

// SumSquares sets dst to the squared length of each column of m, which has whole lanes of columns.
func SumSquares(dst []float64, m Matrix) {
	conform(m.Cols%Lanes == 0)
	m.check()
	clear(dst[:m.Cols])
	if m.Rows > 0 {
		addSquares(dst, &m)
	}
}

// Tanh replaces each value with its hyperbolic tangent, to within a few units in the
// last place.
func Tanh(x []float64) {
	whole := len(x) &^ (Lanes - 1)
	tanh(x[:whole])
	if whole < len(x) {
		tanhPlain(x[whole:])
	}
}

func conform(ok bool) {
	if !ok {
		panic("kernel: shapes do not conform")
	}
}
