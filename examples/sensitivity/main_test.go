package main

func Example() {
	main()
	// Output:
	// temperature 0.499, analytic 0.500
	// derivative -0.347, analytic -0.347
}
