import AttestCoding
import Testing

@Suite struct JSON5 {
    @Test(arguments: [
        ("[0x10000, -0XfF, +5, 5., .5, -.5e2, 1.e+3]", "[65536,-255,5,5,0.5,-0.5e2,1e+3]"),
        (#"'\x41\xe9\$\0\v\''"#, #""Aé$\u0000\u000b'""#),
        ("'a\tb\\\rc\\\u{2028}d\\é'", #""a\tbcdé""#),
        ("\u{b}\u{c}\u{feff}\u{2003}[1, // one\u{2029}2]", "[1,2]"),
        (#"{ größe: 1, $\u0061_: 2 }"#, #"{"größe":1,"$a_":2}"#),
    ])
    func meansWhatThisJSONMeans(json5: String, json: String) throws {
        #expect(try JSON(parsing: json5.bytes, json5: true) == JSON(parsing: json.bytes))
        #expect(throws: InputError.self) { try JSON(parsing: json5.bytes) }
    }

    @Test(arguments: ["01", "0x", ".", "1e", "+-1", #"'\1'"#, #"'\00'"#, #"'\x4'"#, "'a\nb'", "[,]"])
    func refusesWhatItsSpecificationDoes(_ text: String) {
        #expect(throws: InputError.self) { try JSON(parsing: text.bytes, json5: true) }
    }

    @Test func aWholeNumberMayHaveAnyFormButIsNeverRounded() throws {
        #expect(try document("6e4").int(in: 0...100_000) == 60000)
        for text in ["2.5", "Infinity", "NaN"] {
            #expect(complaint { try document(text).int(in: 0...100) }.contains("expected a whole number"))
        }
    }
}
