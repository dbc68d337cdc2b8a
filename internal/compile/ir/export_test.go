package ir

// WorksOn reports whether op can give, or compare, values of a type.
func WorksOn(op Op, t Type) bool { return op.worksOn().has(t) }

// Arity returns the number of arguments of arithmetic.
func Arity(op Op) int { return ops[op].args }
