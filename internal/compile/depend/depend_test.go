package depend

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/strided/strided/internal/compile/ir"
	"github.com/strided/strided/internal/model"
)

func TestMain(m *testing.M) { model.Main(m) }

func line(body string) string { return "for i := range n {" + body + "}" }

func grid(body string) string {
	return "for i := range to(1, n-1) { for j := range to(1, m-1) {" + body + "}}"
}

func cube(body string) string { return grid("for k := range to(1, l-1) {" + body + "}") }

const (
	relax2   = "u(i, j) = u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1)"
	relax3   = "u(i, j, k) = u(i-1, j, k) + u(i+1, j, k) + u(i, j-1, k) + u(i, j+1, k) + u(i, j, k-1) + u(i, j, k+1)"
	periodic = "for i := range n { for j := range m { u(i, j) = u((i+n-1)%n, j) + u((i+1)%n, j) + u(i, (j+m-1)%m) + u(i, (j+1)%m) }}"
	planes   = "u(next, i, j) = u(now, i-1, j) + u(now, i+1, j) + u(now, i, j-1) + u(now, i, j+1)"
	flat     = "for i := range n { for j := range m { a(i*w+j) = a(i*w+j) + 1 }}"
	fdtd     = `hx(i, j, k) = hx(i, j, k) + ez(i, j+1, k) + ez(i, j, k) + ey(i, j, k+1) + ey(i, j, k)
		hy(i, j, k) = hy(i, j, k) + ex(i, j, k+1) + ex(i, j, k) + ez(i+1, j, k) + ez(i, j, k)
		hz(i, j, k) = hz(i, j, k) + ey(i+1, j, k) + ey(i, j, k) + ex(i, j+1, k) + ex(i, j, k)`
)

func TestStatic(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"in place":             {cube(fdtd), "free free free"},
		"other field":          {line("a(i) = a(i+1).y"), "free"},
		"part of a field":      {line("a(i) = a(i+1).low"), "carried"},
		"red-black":            {grid("if (i+j)%2 == c {" + relax2 + "}"), "free free"},
		"red-black by mask":    {grid("if (i+j)&1 == c {" + relax2 + "}"), "free free"},
		"red-black by skip":    {grid("if (i+j+c)%2 != 0 {} else {" + relax2 + "}"), "free free"},
		"red-black, odd":       {grid("if (i+j+c)%2 != 0 {" + relax2 + "}"), "free free"},
		"red-black by xor":     {grid("if (i&1)^1 == j&1 {" + relax2 + "}"), "free free"},
		"red-black 3-D":        {cube("if (i+j+k)%2 == c {" + relax3 + "}"), "free free free"},
		"red-black by step":    {"for i := range to(1, n-1) { lo := 1+(i+1+c)%2; for t := range (m-lo)/2 { j := lo+2*t;" + relax2 + "}}", "free free"},
		"red-black 3-D, step":  {grid("lo := 1+(i+j+c)%2; for t := range sel(lo < l-1, (l-2-lo)/2+1, 0) { k := lo+t*2;" + relax3 + "}"), "free free free"},
		"red-black, diagonals": {grid("if (i+j)%2 == c { u(i, j) = u(i-1, j-1) }"), "carried free"},
		"four colours":         {grid("if i%2 == c && j%2 == d { u(i, j) = u(i-1, j-1) + u(i, j+1) + u(i+1, j) }"), "free free"},
		"even and odd":         {line("a(2*i) = a(2*i+1); b(i<<1) = 0; b(2*i|1) = 1"), "free"},
		"halves":               {line("a(i/2) = 1"), "carried"},
		"planes in time":       {grid("u(t+1, i, j) = u(t, i-1, j) + u(t, i, j+1)"), "free free"},
		"planes by parity":     {line("u((t+1)%2, i) = u(t%2, i+1); v(t&1^1, i) = v(t&1, i+1)"), "free"},
		"time loop":            {"for t := range m {" + line("u(t+1, i) = u(t, i+1)") + "}", "carried free"},
		"mirror":               {line("for j := range i { a(i, j) = a(j, i) }"), "free free"},
		"transpose":            {line("for j := range to(i+1, n) { x := a(i, j); a(i, j) = a(j, i); a(j, i) = x }"), "free free"},
		"mirror of everything": {line("for j := range n { a(i, j) = a(j, i) }"), "carried free"},
		"LU":                   {"for i := range to(k+1, n) { a(i, k) = a(i, k)/a(k, k); for j := range to(k+1, n) { a(i, j) = a(i, j) - a(i, k)*a(k, j) }}", "free free"},
		"all rows but one":     {line("if i != k { for j := range m { a(i, j) = a(i, j) - a(k, j) }}"), "free free"},
		"Gauss-Seidel":         {grid(relax2), "carried carried"},
		"blocks":               {line("for j := range 4 { a(4*i+j) = 0 }"), "free free"},
		"blocks that overlap":  {line("for j := range 5 { a(4*i+j) = 0 }"), "carried free"},
		"tiles":                {line("for j := range to(16*i, min(16*i+16, m)) { a(j) = 0 }"), "free free"},
		"quotient, remainder":  {line("a(i/7, i%7) = 0; b(i>>3, i&7) = 0"), "free"},
		"backwards":            {line("a(n-1-i) = a(n-1-i) + 1"), "free"},
		"clamped":              {line("a(min(i, m)) = 0"), "carried"},
		"one turn writes":      {line("if i == 0 { a(0) = 1 }"), "free"},
		"byte":                 {line("a(int(uint8(i))) = 0"), "carried"},
		"short byte":           {"for i := range 256 { a(int(uint8(i+k))) = 0 }", "free"},
		"product that wraps":   {line("if i%4 == 0 { a(i << 62) = 0 }"), "carried"},
		"injective add":        {grid("a(i, j) += 1"), "free free"},
		"row sums":             {grid("a(i) += b(i, j)"), "free adds"},
		"column sums":          {grid("a(j) += b(i, j)"), "adds free"},
		"histogram":            {line("h(x(i)) += 1"), "adds"},
		"histogram of rows":    {grid("h(i, x(i, j)) += 1"), "free adds"},
		"add and read":         {line("h(x(i)) += h(i).y"), "ordered"},
		"adds of two widths":   {line("h(x(i)) += 1; h(x(i)).low += 1"), "ordered"},
		"scatter":              {line("a(x(i)) = 1"), "ordered"},
		"scatter in rows":      {grid("a(i, x(i, j)) = 1"), "free ordered"},
		"scatter of rows":      {grid("a(x(i), j) = 1"), "ordered free"},
		"gather in place":      {line("a(i) = a(x(i))"), "ordered"},
		"offset from a table":  {line("a(i+x(0)) = 1"), "free"},
		"offset that changes":  {line("a(i+a(0).y) = 1; a(0).y = 2"), "carried"},
		"sparse rows":          {line("for k := range to(p(i), p(i+1)) { a(k) = 1 }"), "ordered free"},
		"sum":                  {"var s;" + grid("s += a(i, j)") + "; b(0) = s", "free free"},
		"sum in a row":         {line("var s; for j := range m { s += a(i, j) }; b(i) = s"), "free free"},
		"two kinds of fold":    {line("var s; for j := range m { s += j; s |= j }; b(i) = s"), "free carried"},
		"running sum":          {line("var s; for j := range m { s += a(i, j); b(i, j) = s }"), "free carried"},
		"break":                {grid("if a(i, j) == 0 { break }; b(i, j) = 1"), "free carried"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, kinds(Static(draw(c.source))))
		})
	}
}

func TestConcrete(t *testing.T) {
	for name, c := range map[string]struct {
		source    string
		good, bad values
	}{
		"flat":            {flat, values{"n": 900, "m": 700, "w": 700}, values{"n": 900, "m": 701, "w": 700}},
		"flat, 3-D":       {cube("a((i*h+j)*w+k) = 0"), values{"n": 90, "m": 70, "l": 50, "h": 70, "w": 50}, values{"n": 90, "m": 70, "l": 50, "h": 60, "w": 50}},
		"flat by columns": {grid("a(i+j*w) = 0"), values{"n": 90, "m": 70, "w": 90}, values{"n": 90, "m": 70, "w": 70}},
		"flat red-black":  {grid("if (i+j)%2 == c { p := i*w+j; u(p) = u(p-1) + u(p+1) + u(p-w) + u(p+w) }"), values{"n": 64, "m": 64, "w": 64}, values{"n": 64, "m": 64, "w": 9}},
		"stride":          {line("a(i*k) = 0"), values{"n": 100, "k": 100_000}, values{"n": 100}},
		"shift":           {line("a(i+k) = a(i)"), values{"n": 100, "k": 100}, values{"n": 100, "k": 99}},
		"no shift":        {line("a(i+k) = a(i)"), values{"n": 100}, values{"n": 100, "k": 1}},
		"rotation":        {line("a((i+k)%m) = b(i)"), values{"n": 100, "m": 100, "k": 17}, values{"n": 101, "m": 100, "k": 17}},
		"rotation by if":  {line("a(sel(i+k < m, i+k, i+k-m)) = b(i)"), values{"n": 100, "m": 100, "k": 17}, values{"n": 101, "m": 100, "k": 17}},
		"reversal":        {"for i := range m/2 { x := a(i); a(i) = a(n-1-i); a(n-1-i) = x }", values{"n": 101, "m": 101}, values{"n": 101, "m": 104}},
		"planes":          {grid(planes), values{"n": 9, "m": 9, "next": 1}, values{"n": 9, "m": 9}},
		"table of planes": {line("for q := range 3 { u(pick(q, a, b, c), i) = u(d, i+1) }"), values{"n": 9, "b": 2, "c": 4, "d": 3}, values{"n": 9, "b": 2, "c": 4, "d": 2}},
		"periodic colours": {
			"for i := range n { for j := range m { if (i+j)%2 == c { u(i, j) = u((i+n-1)%n, j) + u((i+1)%n, j) + u(i, (j+m-1)%m) }}}",
			values{"n": 64, "m": 32}, values{"n": 63, "m": 32},
		},
		"butterfly": {line("p := i/h*2*h + i%h; x := a(p); a(p) = a(p+k); a(p+k) = x"), values{"n": 512, "h": 8, "k": 8}, values{"n": 512, "h": 8, "k": 4}},
		"switch":    {line("if k != 0 { a(i) = a(i+1) }"), values{"n": 9}, values{"n": 9, "k": 1}},
	} {
		t.Run(name, func(t *testing.T) {
			p := draw(c.source)
			static := Static(p)
			assert.Equal(t, Carried, static.Loops[0].Kind)
			assert.False(t, static.Settled)
			assert.Equal(t, strings.Repeat(" free", len(static.Loops))[1:], kinds(Concrete(p, c.good.facts(p))))
			assert.Equal(t, Carried, Concrete(p, c.bad.facts(p)).Loops[0].Kind)
			_, shown := Shown(p)
			assert.False(t, shown)
		})
	}
}

func TestSameCells(t *testing.T) {
	for source, want := range map[string]Loop{
		"b(i) = a(i) + 1":        {Kind: Free},
		"b(i) = a(i+1)":          {Kind: Carried},
		"b(i) = a(i+1).y":        {Kind: Free},
		"a(i) += 1; b(i+1) += 1": {Kind: Adds, Colliding: []int{0, 1}},
		"b(i+a(0)) = 1":          {Kind: Ordered},
	} {
		p := draw(line(source))
		assert.Equal(t, []Loop{{}}, Static(p).Loops, source)
		f := values{"n": 100}.facts(p)
		f.Same = []int{0, 0}
		assert.Equal(t, []Loop{want}, Concrete(p, f).Loops, source)
	}
}

func TestReport(t *testing.T) {
	p := draw(line("a(i) += weight; if i < k { h(x(i)%m) += 1 }; b(i+shift) = 0"))
	r := Static(p)
	assert.Equal(t, []Loop{{Kind: Adds, Colliding: []int{1}}}, r.Loops)
	assert.True(t, r.Settled)
	var names []string
	for _, number := range r.Params {
		names = append(names, p.Params[number].Name)
	}
	assert.Equal(t, []string{"n", "k", "m", "shift"}, names)
	assert.False(t, Static(draw(line("a(i*k, x(i)) = 0"))).Settled)
}

func TestShown(t *testing.T) {
	for source, want := range map[string]bool{
		grid(relax2): true,
		cube(relax3): true,
		periodic:     true,
		grid("if mask(i, j) != 0 {" + relax2 + "}"):                               true,
		line("for j := range m { if 0 < i && 0 < j && j < m-1 {" + relax2 + "}}"): true,
		"for i := range to(lo, hi) { a(i+1) = a(i) + a(i+1) }":                    true,
		line("out(0) = x(i)"): true,
		line("out(k) = x(i)"): true,
		line("for j := range m { out(j) = out(j) + x(i, j) }"):                       true,
		line("a(i) = a(n-1-i)"):                                                      true,
		"for t := range steps {" + line("u((t+1)%2, i) = u(t%2, i)") + "}":           true,
		"var s;" + line("s = s/2 + a(i); b(i) = s"):                                  true,
		line("if a(i) == 0 { break }"):                                               true,
		line("a(i) = a(i) + 1"):                                                      false,
		line("a(i) = a(i+100)"):                                                      false,
		line("a(i) = a(m-1-i)"):                                                      false,
		line("a(i*i) = 0"):                                                           false,
		line("a(x(i)) = 0"):                                                          false,
		line("a(0) += 1"):                                                            false,
		line("for j := range m { a(3*i+j) = 0 }"):                                    false,
		line("if mode != 77 && x(i) != 0 { a(i) = a(i+1) }"):                         false,
		line("if i%k == 0 { a(i) = a(i+1) }"):                                        false,
		line("f(p, i+d) = f(q, i-e); f(q, i+e) = f(r, i-g); f(r, i+g) = f(p, i-d) "): false,
	} {
		c, shown := Shown(draw(source))
		require.Equal(t, want, shown, source)
		if shown {
			assert.Contains(t, []ir.Op{ir.Store, ir.Set, ir.Break}, c.Write.Op, source)
			assert.Equal(t, c.Write.N, c.Other.N, source)
		}
	}
}

// many returns the body of a nest with hundreds of accesses to one operand.
func many(format string) string {
	var body strings.Builder
	for q := range 150 {
		fmt.Fprintf(&body, format+";", q, q%5-2)
	}
	return body.String()
}

func TestUsualNestsNeedNoSolver(t *testing.T) {
	for _, source := range []string{cube(fdtd), grid(many("f(%d, i, j) = f(150+%[1]d, i+%d, j+1)"))} {
		n := survey(draw(source), &Facts{})
		for i := range n.loops {
			assert.Equal(t, Free, n.judge(&n.loops[i]).kind)
		}
		assert.Nil(t, n.questioner)
	}
}

func TestRepeatedIndicesAreAskedAboutOnce(t *testing.T) {
	p := draw(line(many("if x(i) < %d { a((i+k)%%n) = a((i+k)%%n) + %d }")))
	assert.Equal(t, "free", kinds(Concrete(p, values{"n": 100, "k": 7}.facts(p))))
}

func TestWorkIsBounded(t *testing.T) {
	n := survey(draw(line(many("a(i*1000+%d) = a(1000*(i+%d)+500+%[1]d)"))), &Facts{})
	assert.Equal(t, Carried, n.judge(&n.loops[0]).kind, "it is free, but the proof is too long")
	assert.Greater(t, n.questioner.work, -2*workPerQuestion)
}

func BenchmarkStatic(b *testing.B) {
	for name, source := range map[string]string{
		"fdtd":      cube(fdtd),
		"red-black": cube("if (i+j+k)%2 == c {" + relax3 + "}"),
		"hundreds":  grid(many("f(%d, i, j) = f(150+%[1]d, i+%d, j+1)")),
	} {
		p := draw(source)
		b.Run("nest="+name, func(b *testing.B) {
			for b.Loop() {
				Static(p)
			}
		})
	}
}

func BenchmarkConcrete(b *testing.B) {
	for name, source := range map[string]string{"planes": grid(planes), "flat": flat, "rotation": line("a((i+next)%n) = 0")} {
		p := draw(source)
		f := values{"n": 900, "m": 700, "w": 700, "next": 1}.facts(p)
		b.Run("nest="+name, func(b *testing.B) {
			for b.Loop() {
				Concrete(p, f)
			}
		})
	}
}
