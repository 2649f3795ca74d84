/// Something that a user gave cannot be used. The message names the cause, and is fit to print.
package struct InputError: Error, CustomStringConvertible, Equatable {
    package let description: String
    /// The file that the message names already.
    var file: String?

    package init(_ description: String) { self.description = description }

    /// "unknown `what` 'name'", with the nearest known name as a suggestion.
    package static func unknown(_ what: String, _ name: String, among known: [String]) -> InputError {
        let start = "unknown \(what) '\(name.prefix(80))'"
        if let nearest = nearest(to: name, among: known) { return InputError("\(start). Did you mean '\(nearest)'?") }
        guard (1...24).contains(known.count) else { return InputError(start) }
        return InputError("\(start). Known: \(known.joined(separator: ", "))")
    }

    package static func nearest(to name: String, among known: [String]) -> String? {
        let typed = name.prefix(100).lowercased()
        let scored = known.map { (name: $0, distance: distance(typed.bytes, $0.lowercased().bytes)) }
        if let best = scored.min(by: { $0.distance < $1.distance }), best.distance <= max(1, (typed.count + 1) / 3) {
            return best.name
        }
        return typed.count < 4 ? nil : known.first { $0.lowercased().contains(typed) }
    }

    /// Edit distance, where swapping two neighbours is one edit.
    private static func distance(_ left: Bytes, _ right: Bytes) -> Int {
        var rows = [Array(0...right.count)]
        for i in left.indices {
            var row = [i + 1]
            for j in right.indices {
                var cost = min(rows[i][j + 1] + 1, row[j] + 1, rows[i][j] + (left[i] == right[j] ? 0 : 1))
                if i > 0, j > 0, left[i] == right[j - 1], left[i - 1] == right[j] {
                    cost = min(cost, rows[i - 1][j - 1] + 1)
                }
                row.append(cost)
            }
            rows.append(row)
        }
        return rows[left.count][right.count]
    }
}
