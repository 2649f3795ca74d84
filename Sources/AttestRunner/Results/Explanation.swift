/// What is wrong with a server, and what to change.
package struct Explanation: Hashable, Sendable {
    package let title: String
    package let fix: String

    package init(title: String, fix: String) {
        self.title = title
        self.fix = fix
    }
}
