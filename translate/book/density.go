package book

// DefaultAlcohol is the strength, in % vol, of a wine whose own is not known.
const DefaultAlcohol = 13.0

// The coefficients of OIML R 22. Row i multiplies (t − 20)^i, and column k the
// k-th power of ethanol's mass fraction.
var densityTerms = [][]float64{
	{
		998.20123, -192.9769495, 389.1238958, -1668.103923, 13522.15441, -88292.78388,
		306287.4042, -613838.1234, 747017.2998, -547846.1354, 223446.0334, -39032.85426,
	},
	{
		-0.20618513, 0.1693443461530087, -10.46914743455169, 71.96353469546523, -704.7478054272792, 3924.090430035045,
		-12101.64659068747, 22486.46550400788, -26055.62982188164, 18523.73922069467, -7420.201433430137, 1285.617841998974,
	},
	{
		-5.2682542e-3, -0.01193013005057010, 0.2517399633803461, -2.170575700536993, 13.53034988843029, -50.29988758547014,
		109.6355666577570, -142.2753946421155, 108.0435942856230, -44.14153236817392, 7.442971530188783,
	},
	{
		3.6130013e-5, -6.802995733503803e-4, 1.876837790289664e-2, -0.2002561813734156, 1.022992966719220,
		-2.895696483903638, 4.810060584300675, -4.672147440794683, 2.458043105903461, -0.5411227621436812,
	},
	{-3.8957702e-7, 4.075376675622027e-6, -8.763058573471110e-6, 6.515031360099368e-6, -1.515784836987210e-6},
	{7.1693540e-9, -2.788074354782409e-8, 1.345612883493354e-8},
	{-9.9739231e-11},
}

// FactorAt returns what one litre of wine at a temperature takes up at 20 °C.
func FactorAt(celsius, alcohol float64) float64 {
	mass := massFraction(alcohol / 100)
	var density float64
	for i := len(densityTerms) - 1; i >= 0; i-- {
		density = density*(celsius-20) + polynomial(densityTerms[i], mass)
	}
	return density / polynomial(densityTerms[0], mass)
}

// massFraction finds ethanol's share by mass from its share by volume at 20 °C.
// The mixture's density depends on the answer, so it closes in on it.
func massFraction(byVolume float64) float64 {
	ethanol, mass := polynomial(densityTerms[0], 1), byVolume
	for range 24 {
		mass = byVolume * ethanol / polynomial(densityTerms[0], mass)
	}
	return mass
}

func polynomial(coefficients []float64, x float64) float64 {
	var sum float64
	for i := len(coefficients) - 1; i >= 0; i-- {
		sum = sum*x + coefficients[i]
	}
	return sum
}
