package sliced

import "github.com/assort-dev/assort/selection/columns/internal/bitset"

type tile = [bitset.Tile]uint64

// kernel combines a tile with four others in turn. There is one for every four
// operations, since choosing them word by word would cost more than doing them.
type kernel func(out, in, a, b, c, d *tile)

// fixed carries an operation in a type's length, which makes it a constant of
// each function that is compiled for the type.
type fixed interface {
	[and]byte | [andNot]byte | [or]byte | [orNot]byte
}

func kernelFor(ops [4]operation) kernel {
	switch ops[0] {
	case and:
		return second[[and]byte](ops)
	case andNot:
		return second[[andNot]byte](ops)
	case or:
		return second[[or]byte](ops)
	}
	return second[[orNot]byte](ops)
}

func second[A fixed](ops [4]operation) kernel {
	switch ops[1] {
	case and:
		return third[A, [and]byte](ops)
	case andNot:
		return third[A, [andNot]byte](ops)
	case or:
		return third[A, [or]byte](ops)
	}
	return third[A, [orNot]byte](ops)
}

func third[A, B fixed](ops [4]operation) kernel {
	switch ops[2] {
	case and:
		return fourth[A, B, [and]byte](ops)
	case andNot:
		return fourth[A, B, [andNot]byte](ops)
	case or:
		return fourth[A, B, [or]byte](ops)
	}
	return fourth[A, B, [orNot]byte](ops)
}

func fourth[A, B, C fixed](ops [4]operation) kernel {
	switch ops[3] {
	case and:
		return combine[A, B, C, [and]byte]
	case andNot:
		return combine[A, B, C, [andNot]byte]
	case or:
		return combine[A, B, C, [or]byte]
	}
	return combine[A, B, C, [orNot]byte]
}

func combine[A, B, C, D fixed](out, in, a, b, c, d *tile) {
	opA, opB, opC, opD := operation(len(*new(A))), operation(len(*new(B))), operation(len(*new(C))), operation(len(*new(D)))
	_, _, _, _, _, _ = out[0], in[0], a[0], b[0], c[0], d[0] // checks for nil outside the loop
	for i := 0; i < bitset.Tile-3; i += 4 {
		out[i] = opD.apply(opC.apply(opB.apply(opA.apply(in[i], a[i]), b[i]), c[i]), d[i])
		out[i+1] = opD.apply(opC.apply(opB.apply(opA.apply(in[i+1], a[i+1]), b[i+1]), c[i+1]), d[i+1])
		out[i+2] = opD.apply(opC.apply(opB.apply(opA.apply(in[i+2], a[i+2]), b[i+2]), c[i+2]), d[i+2])
		out[i+3] = opD.apply(opC.apply(opB.apply(opA.apply(in[i+3], a[i+3]), b[i+3]), c[i+3]), d[i+3])
	}
}

// apply negates the rows and not the plane, so that negations in a row cancel.
func (op operation) apply(rows, plane uint64) uint64 {
	switch op {
	case and:
		return rows & plane
	case andNot:
		return ^(^rows | plane)
	case or:
		return rows | plane
	}
	return ^(^rows & plane)
}
