import AttestCoding

extension String {
    /// The lines of a server's output that best say what went wrong. Nil if all are blank.
    ///
    /// Some runtimes print the error and then its stack, and some the other way round. So both ends are kept, of each
    /// indented block and of the whole.
    package var excerpt: String? {
        var lines: [Substring] = []
        var rest = split(whereSeparator: \.isNewline).filter { !$0.trimmed.isEmpty }[...]
        while let line = rest.popFirst() {
            let block = rest.prefix { $0.first?.isWhitespace == true }
            lines += [line] + Array(block).keeping(first: 2, last: 3, marking: "    …")
            rest = rest[block.endIndex...]
        }
        return lines.isEmpty ? nil : lines.keeping(first: 4, last: 10, marking: "…").joined(separator: "\n")
    }
}

extension [Substring] {
    fileprivate func keeping(first: Int, last: Int, marking gap: Substring) -> Self {
        count > first + last + 1 ? prefix(first) + [gap] + suffix(last) : self
    }
}
