# Prints ibsim's topology file for a fat tree of `hosts` hosts on 36-port switches.

function link(a, a_port, b, b_port) {
    ports[a] = ports[a] sprintf("[%d]\t\"%s\"[%d]\n", a_port, b, b_port)
    ports[b] = ports[b] sprintf("[%d]\t\"%s\"[%d]\n", b_port, a, a_port)
}

function node(kind, name) {
    if (!(name in kinds)) {
        kinds[name] = kind
        order[count++] = name
    }
    return name
}

BEGIN {
    half = 18
    sw = "Switch\t36"
    leaves = int((hosts + half - 1) / half)
    three_levels = leaves > 2 * half
    for (host = 0; host < hosts; host++)
        node("Hca\t1", sprintf("node%02d%02d", host / half, host % half))
    for (host = 0; host < hosts; host++)
        link(order[host], 1, node(sw, sprintf("leaf%02d", host / half)), host % half + 1)
    pod_size = three_levels ? half : leaves
    for (leaf = 0; leaf < leaves; leaf++) {
        pod = int(leaf / pod_size)
        for (up = 0; up < half; up++) {
            spine = node(sw, sprintf("spine%02d", pod * half + up))
            link(sprintf("leaf%02d", leaf), half + up + 1, spine, leaf % pod_size + 1)
            if (three_levels && leaf % pod_size == 0)
                for (core = 0; core < half; core++)
                    link(spine, half + core + 1, node(sw, sprintf("core%03d", up * half + core)), pod + 1)
        }
    }
    for (i = 0; i < count; i++)
        printf "%s \"%s\"\n%s\n", kinds[order[i]], order[i], ports[order[i]]
}
