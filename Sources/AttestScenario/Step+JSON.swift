import AttestCoding
import AttestMint

// Steps are stored under explicit names, so that renaming a Swift symbol never changes a file.

extension Step {
    package static let maximumSteps = 2000

    package var json: JSON {
        let values = Field.allCases.compactMap { field in
            self.values[field].map { JSON.Member(field.rawValue, .string($0)) }
        }
        let list: [JSON] = addresses.map { ["address": .string($0.address), "credID": $0.credID.map(JSON.string)] }
        return [
            "do": .string(action.rawValue), "actor": actor.isEmpty ? nil : .string(actor),
            "label": label.map(JSON.string),
            "values": values.isEmpty ? nil : .object(values), "addresses": list.isEmpty ? nil : .array(list),
            "deviations": deviations.isEmpty ? nil : JSON(deviations.map(\.description)),
            "steps": steps.isEmpty ? nil : .array(steps.map(\.json)), "expect": expectation?.json,
        ]
    }

    package static func list(_ document: Document, isNested: Bool = false) throws -> [Step] {
        let items = try document.items()
        guard items.count <= (isNested ? 32 : maximumSteps) else {
            throw document.error("a scenario may have \(maximumSteps) steps, and a race 32")
        }
        return try items.map { item in
            try item.allow(["do", "actor", "label", "values", "addresses", "deviations", "steps", "expect"])
            var step = Step(try item.required("do").choice("action"), try item["actor"]?.string() ?? "")
            guard !isNested || step.action.isRequest else { throw item.error("a race can hold only requests") }
            for (key, value) in try item["values"]?.members() ?? [] {
                step.values[try value.reading { try Field("field", named: key) }] = try value.string()
            }
            step.addresses =
                try item["addresses"]?.items().map {
                    Address(try $0.required("address").string(), in: try $0["credID"]?.string())
                } ?? []
            step.label = try item["label"]?.string()
            if step.action == .together { step.steps = try list(item.required("steps"), isNested: true) }
            step.expectation = try item["expect"].map(Expectation.init)
            return step.applying(
                try item["deviations"]?.items().map { text in
                    try text.reading { try Deviation(scenarioText: text.string()) }
                } ?? [])
        }
    }
}

extension Expectation {
    fileprivate var json: JSON {
        if self == Expectation(verdict) { return .string(verdict.rawValue) }
        return [
            "verdict": .string(verdict.rawValue), "status": status.map { JSON($0) },
            "mayClose": mayClose ? .bool(true) : nil,
            "discreet": isDiscreet ? .bool(true) : nil, "reaches": delivery.map { JSON($0.installs) },
            "focus": delivery.map { .string($0.focus.rawValue) },
        ]
    }

    fileprivate init(_ document: Document) throws {
        if document.json.string != nil {
            self.init(try document.choice("verdict"))
            return
        }
        try document.allow(["verdict", "status", "mayClose", "discreet", "reaches", "focus"])
        self.init(try document.required("verdict").choice("verdict"))
        status = try document["status"]?.int(in: 100...599)
        (mayClose, isDiscreet) = (try document["mayClose"]?.bool() ?? false, try document["discreet"]?.bool() ?? false)
        delivery = try document["reaches"].map {
            Delivery(
                try $0.items().map { try $0.string() }, focus: try document["focus"]?.choice("focus") ?? .everything)
        }
    }
}
