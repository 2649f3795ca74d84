import AttestNet
import AttestRunner
import AttestSystem

extension Command {
    static let simulator = Command(
        name: "simulator", usage: "[OPTIONS]",
        summary: "Mint over HTTP on loopback, so that an app in the simulator can enrol",
        example: "attestcheck simulator --with generation=ios-27",
        options: Option.app + [
            Option("--port N", "on 127.0.0.1; 0 takes a free one (default: 8790)"),
            .deviations,
            .config,
        ]
    ) { arguments in
        let deviations = try arguments.deviations()
        let workspace = try arguments.workspace()
        let service = try DeviceService(workspace, deviations: deviations)
        Interrupt.watch()
        let listener = try Listener(port: arguments.int("--port", in: 0...65535) ?? 8790) { connection in
            connection.serveHTTP(bodyLimit: DeviceService.bodyLimit, service.reply)
        }
        Console.print("listening on http://127.0.0.1:\(listener.port), for the app \(workspace.config.appID)")
        Deadline.never.sleep()
        listener.stop()
        return 0
    }
}
