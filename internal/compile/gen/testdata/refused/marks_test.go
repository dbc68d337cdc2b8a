package refused

//strided:compile
func tested() {} // want: marks_test.go is a test file; move the function

func zeroFast() {} // want: zeroFast is the name that the compiled form of zero needs
