package network

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gnbr-go/lab/gnbr/internal/kernel"
)

// Pass is the workspace for sending one block through a network, forwards and back.
type Pass struct {
	shape Shape
	limit int
	// Sources holds what each layer was fed by the last Forward, ending in a row of ones.
	Sources []kernel.Matrix
	// Output holds the result of the last Forward or Residuals.
	Output kernel.Matrix
	// Root holds the square roots of the weights that the last Residuals gave the rows.
	Root    []float64
	working []float64 // room for Root, where it is not the block's
	slope   []float64
}

// NewPass returns a workspace for blocks of up to limit rows.
func NewPass(shape Shape, limit int) *Pass {
	limit = kernel.Pad(limit)
	p := &Pass{
		shape:   shape,
		limit:   limit,
		Sources: make([]kernel.Matrix, shape.Layers()),
		Output:  kernel.NewMatrix(shape.Outputs(), limit),
		slope:   kernel.NewVector(limit),
	}
	for l := 1; l < shape.Layers(); l++ {
		p.Sources[l] = kernel.NewMatrix(shape.Sizes[l]+1, limit)
		fill(p.Sources[l].Row(shape.Sizes[l]), 1)
	}
	return p
}

// Forward returns the network's outputs for the inputs x. They last until the next call.
func (p *Pass) Forward(layers Layers, x kernel.Matrix) kernel.Matrix {
	p.Sources[0] = x
	kernel.Mul(p.net(0, x.Cols), kernel.Set, layers[0], x)
	return p.onward(layers, x.Cols)
}

// Resume is Forward from the first layer's net inputs. It makes changing one input cheap,
// however many there are.
func (p *Pass) Resume(layers Layers, net kernel.Matrix) kernel.Matrix {
	own := p.net(0, net.Cols)
	for j := range net.Rows {
		copy(own.Row(j), net.Row(j))
	}
	return p.onward(layers, net.Cols)
}

// net returns the place for a layer's net inputs, where its outputs then replace them.
func (p *Pass) net(layer, width int) kernel.Matrix {
	m := &p.Output
	if layer+1 < len(p.Sources) {
		m = &p.Sources[layer+1]
	}
	m.Cols = width
	return m.Top(p.shape.Sizes[layer+1])
}

// onward finishes a pass whose first net inputs are in place.
func (p *Pass) onward(layers Layers, width int) kernel.Matrix {
	for l := 1; l < len(layers); l++ {
		a := p.net(l-1, width)
		for j := range a.Rows {
			p.shape.Activation.apply(a.Row(j))
		}
		kernel.Mul(p.net(l, width), kernel.Set, layers[l], p.Sources[l])
	}
	return p.Output
}

// Residuals returns the weighted residuals of b, and adds each output's sum of squares to errors.
// If b has a Loss, which takes one output, they are its working residuals, and it adds that loss.
func (p *Pass) Residuals(layers Layers, b Block, errors []float64) kernel.Matrix {
	return p.residuals(p.Forward(layers, b.X), b, errors)
}

// RenewResiduals is Residuals for the same block as the last, where only the output layer has changed.
func (p *Pass) RenewResiduals(layers Layers, b Block, errors []float64) kernel.Matrix {
	last := len(layers) - 1
	kernel.Mul(p.Output, kernel.Set, layers[last], p.Sources[last])
	return p.residuals(p.Output, b, errors)
}

// residuals turns the outputs e into residuals.
func (p *Pass) residuals(e kernel.Matrix, b Block, errors []float64) kernel.Matrix {
	if b.Loss != nil {
		p.working = append(p.working[:0], b.Root...)
		p.Root = p.working
		errors[0] += b.Loss.Linearise(e.Row(0), p.Root, b.T.Row(0), b.Root)
		return e
	}
	p.Root = b.Root
	for o := range e.Rows {
		row := e.Row(o)
		floats.Sub(row, b.T.Row(o))
		kernel.Hadamard(row, row, b.Root)
		errors[o] += floats.Dot(row, row)
	}
	return e
}

// OutputProducts returns the side of the matrix that [Pass.AddOutputProducts] adds to.
func (s Shape) OutputProducts() int { return s.Sizes[s.Layers()-1] + 1 + s.Outputs() }

// AddOutputProducts adds to the upper triangle of dst the inner products of the output layer's weighted
// sources, followed by the last Residuals. scratch has a row for each of those.
func (p *Pass) AddOutputProducts(dst, scratch kernel.Matrix) {
	sources := p.Sources[len(p.Sources)-1]
	scratch.Cols = sources.Cols
	for j := range sources.Rows {
		kernel.Hadamard(scratch.Row(j), sources.Row(j), p.Root)
	}
	for o := range p.Output.Rows {
		copy(scratch.Row(sources.Rows+o), p.Output.Row(o))
	}
	kernel.Double.AddMulTUpper(dst, scratch, scratch)
}

// view makes p a view of width columns of whole's last results, starting at from.
func (p *Pass) view(whole *Pass, from, width int) {
	p.shape, p.slope = whole.shape, whole.slope
	p.Output = whole.Output.View(0, from, whole.Output.Rows, width)
	p.Sources = p.Sources[:0]
	for _, m := range whole.Sources {
		p.Sources = append(p.Sources, m.View(0, from, m.Rows, width))
	}
}

// Deltas holds, for each layer, the derivatives of something with respect to the neurons' net inputs.
type Deltas []kernel.Matrix

// NewDeltas returns room for what Backward computes.
func (p *Pass) NewDeltas() Deltas { return p.shape.newDeltas(p.limit) }

func (s Shape) newDeltas(limit int) Deltas {
	d := make(Deltas, s.Layers())
	for l := range d {
		d[l] = kernel.NewMatrix(s.Sizes[l+1], limit)
	}
	return d
}

// Backward sets d to the derivatives of one output, times root, for the rows of the last Forward.
func (p *Pass) Backward(d Deltas, layers Layers, output int, root []float64) {
	last := len(d) - 1
	d[last].Cols = len(root)
	d[last].Clear()
	copy(d[last].Row(output), root)
	p.propagate(d, layers)
}

// propagate fills in d from its last layer.
func (p *Pass) propagate(d Deltas, layers Layers) {
	for l := len(d) - 1; l > 0; l-- {
		d[l-1].Cols = d[l].Cols
		slope := p.slope[:d[l].Cols]
		kernel.TMul(d[l-1], kernel.Set, layers[l].View(0, 0, d[l].Rows, d[l-1].Rows), d[l])
		for j := range d[l-1].Rows {
			p.shape.Activation.slope(slope, p.Sources[l].Row(j))
			kernel.Hadamard(d[l-1].Row(j), d[l-1].Row(j), slope)
		}
	}
}

// Jacobian sets the first rows of dst, one for each weight, to the product of that
// weight's delta and its source.
func (d Deltas) Jacobian(dst kernel.Matrix, sources []kernel.Matrix) {
	d.jacobian(dst, sources, kernel.Double)
}

func (d Deltas) jacobian(dst kernel.Matrix, sources []kernel.Matrix, precision kernel.Precision) {
	at := 0
	for l, delta := range d {
		for j := range delta.Rows {
			for k := range sources[l].Rows - 1 {
				precision.Store(dst.Row(at), delta.Row(j), sources[l].Row(k))
				at++
			}
		}
		for j := range delta.Rows {
			precision.Store(dst.Row(at), delta.Row(j), sources[l].Row(sources[l].Rows-1))
			at++
		}
	}
}

// AddGradient adds Σₒ βₒJₒᵀeₒ to dst, for the rows of the last Forward. It uses d as scratch.
func (p *Pass) AddGradient(dst Layers, d Deltas, layers Layers, e kernel.Matrix, root, beta []float64) {
	top := &d[len(d)-1]
	top.Cols = len(root)
	for o, b := range beta {
		kernel.ScaledHadamard(top.Row(o), e.Row(o), root, b, 0)
	}
	p.propagate(d, layers)
	for l, delta := range d {
		kernel.AddMulT(dst[l], delta, p.Sources[l])
	}
}
