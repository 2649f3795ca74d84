import AttestRunner
import Testing

@Suite struct Excerpts {
    private func lines(of output: [String]) -> [Substring] {
        output.joined(separator: "\r\n").excerpt?.split(separator: "\n") ?? []
    }

    private func numbered(_ text: String) -> [String] { (1...40).map { "\(text) \($0)" } }

    @Test func anErrorIsQuotedBeforeOrAfterItsStack() {
        let frames = numbered("  frame")
        let kept: [Substring] = ["  frame 1", "  frame 2", "    …", "  frame 38", "  frame 39", "  frame 40"]
        #expect(lines(of: ["TypeError"] + frames) == ["TypeError"] + kept)
        #expect(lines(of: ["Traceback"] + frames + ["", "KeyError"]) == ["Traceback"] + kept + ["KeyError"])
    }

    @Test func aLongOutputKeepsBothEnds() {
        let quoted = lines(of: ["panic"] + numbered("progress") + ["Error"])
        #expect(quoted.count == 15 && quoted.first == "panic" && quoted.last == "Error")
        #expect(" \n\n".excerpt == nil)
    }
}
