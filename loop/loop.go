package loop

import "github.com/strided/strided/internal/engine"

// Nest is a loop nest of a marked function, with the machine code made for it so far.
// It is safe for concurrent use, and must not be copied or changed after its first use.
type Nest struct {
	Where   string // the function, file and line, for messages
	Program string // what the loops do, in the generator's language

	nest engine.Nest
}

// Call is one execution of a Nest, from [Nest.Bind] to [Call.End].
type Call engine.Call

// Way is how a call's loops are run.
type Way int

// The ways.
const (
	// Plain means that the caller must run the original loop.
	Plain = Way(engine.Plain)
	// Threaded means that the caller must hand the original loop to [Call.Spread].
	Threaded = Way(engine.Threaded)
	// Compiled means that machine code has done the work.
	Compiled = Way(engine.Compiled)
	// Stepwise means that the caller must run the outermost loop, with a call for each nest in it.
	Stepwise = Way(engine.Stepwise)
)

// Bind starts a call. bind supplies the program's operands in their order, and its
// parameters in theirs. If bind panics the loops are left to the caller, so that the original loop
// decides whether to panic.
func (n *Nest) Bind(bind func(call *Call)) *Call {
	call := n.nest.Begin(n.Where, n.Program)
	(*Call)(call).bind(bind)
	return (*Call)(call)
}

func (c *Call) bind(bind func(call *Call)) {
	returned := false
	defer func() {
		if !returned {
			_ = recover()
			(*engine.Call)(c).Fail()
		}
	}()
	bind(c)
	returned = true
}

// Run does the work if it can, and returns what is left to the caller.
// It panics where the original loop would. A call runs once.
func (c *Call) Run() Way { return Way((*engine.Call)(c).Run()) }

// Sweep is [Call.Run] for a nest whose outermost turns may need earlier ones, and that does not break out of them.
// Short turns are compiled, and run in order on one thread. Long ones are Stepwise, as are those that cannot be compiled together.
func (c *Call) Sweep() Way { return Way((*engine.Call)(c).Sweep()) }

// End lets go of the operands. The call must not be used again.
// A call that panics need not be ended.
func (c *Call) End() { (*engine.Call)(c).End() }

// Result returns reduction n of a call that was Compiled, or has been spread.
// It includes the value that the variable had before the loop.
func Result[T Value](c *Call, n int) T { return fromBits[T]((*engine.Call)(c).Result(n)) }
