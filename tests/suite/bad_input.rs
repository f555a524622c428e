use crate::support::{Folder, assert_fails};

#[test]
fn a_fault_in_a_scene_is_named_with_its_line() {
    let folder = Folder::new();
    for (system, text, words) in [
        ("particles", "[rules]\nfrictoin = 0.5", &["s.toml:3", "rules.frictoin", "`friction`"][..]),
        ("particles", "[rule]\nforce = 1", &["s.toml:2", "`rules`"]),
        ("particles", "[start]\ncuont = 1", &["s.toml:3", "start.cuont", "`count`"]),
        (
            "particles",
            "[world]\nboundary = 'warp'",
            &["s.toml:3", "world.boundary", "wrap, bounce"],
        ),
        ("particles", "[rules]\nmatrix = [[1, 0],\n[1]]", &["s.toml:3", "rules.matrix", "square"]),
        (
            "particles",
            "[rules]\nmatrix = [[1, 0],\n[nan, 1]]",
            &["s.toml:4", "rules.matrix[1][0]", "NaN"],
        ),
        ("particles", "[rules]\nradius = -5", &["s.toml:3", "rules.radius", "-5"]),
        ("particles", "[rules]\nforce = 'high'", &["s.toml:3", "rules.force", "a number"]),
        ("particles", "[rules]\nspecies = 3\nmatrix = [[1]]", &["s.toml:3", "rules.species"]),
        ("particles", "[rules]\nspecies = 257", &["s.toml:3", "rules.species", "256"]),
        ("particles", "[[edits]]\nstep = 9\nsett = {}", &["s.toml:4", "edits[0].sett", "`set`"]),
        ("particles", "[[edits]]\nstpe = 9\nset = {}", &["s.toml:3", "edits[0].stpe", "`step`"]),
        ("particles", "[[edits]]\nstep = 9\nset = {}\nnote = 1", &["s.toml:5", "edits[0].note"]),
        ("particles", "[start]\ncount = 1e9", &["s.toml:3", "start.count", "100000000"]),
        ("particles", "[start]\ncount = 2.5", &["s.toml:3", "start.count", "whole"]),
        ("particles", "[start]\ncount = 2\nfile = 'a.csv'", &["s.toml:3", "start.file"]),
        ("particles", "[start]\nfile = 'gone.csv'", &["gone.csv", "cannot be read"]),
        (
            "particles",
            "[start]\nparticles = [[1, 1, 0, 0, 5]]",
            &["s.toml:3", "particles[0]", "0 to 4"],
        ),
        ("particles", "[world]\nsize = [1e9, 100]", &["s.toml:3", "world.size[0]", "4096"]),
        ("particles", "[picture]\nglow = -1", &["s.toml:3", "picture.glow"]),
        ("particles", "seed = 1\nSEED = 2", &["seed", "twice"]),
        ("particles", "[rules]\nforce = = 1", &["s.toml:3", "force = = 1"]),
        ("particles", "[[edits]]\nstep = 9\nset = { seed = 1 }", &["edits[0]", "seed", "running"]),
        ("particles", "[[edits]]\nstep = 9\nset.rules.beta = 2", &["edits[0]", "rules.beta"]),
        (
            "particles",
            "[[edits]]\nstep = 9\n[edits.set]\n'rules.force' = 1\n'rules.beta' = 2",
            &["s.toml:6", "edits[0].set.rules.beta"],
        ),
        (
            "particles",
            "[[edits]]\nstep = 9\n[edits.set]\n'rules.matrix[0][0]' = 1\n'rules.matrix[0][7]' = 2",
            &["s.toml:6", "5 items"],
        ),
        (
            "lenia",
            "[[edits]]\nstep = 9\n[edits.set]\nrules.dt = 0.2\nrules.radius = -2",
            &["s.toml:6", "rules.radius"],
        ),
        (
            "particles",
            "[[edits]]\nadd = { at = [1, 1], radius = 1, count = 1 }",
            &["edits[0].step"],
        ),
        (
            "particles",
            "[[edits]]\nstep = 9\nremove = { at = [1], radius = 1 }",
            &["s.toml:4", "edits[0].remove.at"],
        ),
        (
            "particles",
            "[[edits]]\nstep = 9\nsmear = { at = [1, 1], radius = 1, amount = 1 }",
            &["smear", "not for particles"],
        ),
        ("lenia", "[[rules.kernels]]\nsigma = 0", &["s.toml:3", "rules.kernels[0].sigma"]),
        ("lenia", "[[rules.kernels]]\nsigam = 1", &["s.toml:3", "`sigma`"]),
        ("lenia", "[world]\nsize = [100000, 100000]", &["s.toml:3", "world.size", "limit"]),
        ("lenia", "[world]\nboundary = 'bounce'", &["s.toml:3", "world.boundary"]),
        ("lenia", "[start]\ncells = ['1000000000000o!']", &["s.toml:3", "start.cells"]),
        ("lenia", "[start]\ncells = ['2o?!']", &["s.toml:3", "character 3"]),
        (
            "lenia",
            "[[edits]]\nstep = 9\nsmear = { at = [1, 1], radius = 0, amount = 1 }",
            &["smear.radius"],
        ),
        (
            "lenia",
            "[[edits]]\nstep = 9\nstamp = { at = [1, 1], creature = 'orbium', scale = 9 }",
            &["edits[0].stamp", "fit"],
        ),
        ("field", "[rules]\nchase = 11", &["s.toml:3", "rules.chase", "from 0 to 10"]),
        ("field", "[world]\nsize = [9, 9, 9]", &["s.toml:3", "world.size", "array of 2"]),
        ("field", "[world]\nboundary = 'clamp'", &["s.toml:3", "world.boundary"]),
        ("field", "[start]\ncount = 1e9", &["s.toml:3", "start.count"]),
        ("boids", "", &["s.toml:1", "particles, lenia, field"]),
    ] {
        folder.write("s.toml", format!("system = '{system}'\n{text}"));
        folder.refuses("run s.toml --out never.png", words);
    }
    assert_eq!(folder.names(), ["s.toml"]);
}

#[test]
fn a_fault_in_the_arguments_is_named() {
    let folder = Folder::new();
    for (arguments, words) in [
        ("run galxy", &["galxy", "`galaxy`"][..]),
        ("run gone.toml", &["gone.toml"]),
        ("run notes.docx", &["notes.docx", ".toml"]),
        ("run --pick 3", &["catalogue"]),
        ("run --set rules.radius", &["KEY=VALUE"]),
        ("run --set rules.raduis=1", &["rules.raduis", "`radius`"]),
        ("run --set rules.matrix[5][0]=1", &["rules.matrix[5][0]", "5 items"]),
        ("run --set rules.force[0]=1", &["rules.force", "not an array"]),
        ("run --set rules.species=257", &["rules.species", "1 to 256", "257"]),
        ("run --set rules.species=0", &["rules.species", "1 to 256"]),
        ("run --set world.size=[1,", &["world.size"]),
        ("run --set rules.dt=nan", &["rules.dt", "NaN"]),
        ("run --size 0x10", &["0x10"]),
        ("run --every 0", &["--every"]),
        ("run --steps 18446744073709551615", &["must end at a step"]),
        ("run --checkpoint-every 5", &[".rotifer"]),
        ("bench lenia --count 5", &["--count"]),
        ("bench hash --neighbours nan", &["--neighbours"]),
        ("experiment nothing", &["dt-halving"]),
    ] {
        folder.refuses(arguments, words);
    }
    assert_fails(folder.command("list").env("ROTIFER_SIMD", "wide"), 2, &["ROTIFER_SIMD"]);
}

#[test]
fn a_name_is_suggested_only_if_it_is_close() {
    let directory = Folder::new();
    for (arguments, expected, has_suggestion) in [
        ("run whirpool", "`whirlpool`", true),
        ("run eco", "`ecosystem`", true),
        ("run --set picture.colors=[]", "`colours`", true),
        ("run boids", "the presets are galaxy, cells", false),
        ("run --set rules.gravity=1", "the keys here are", false),
        ("run --set physics.radius=1", "the keys here are system", false),
        ("run orbium --set world.depth=1", "the keys here are size", false),
    ] {
        let message =
            String::from_utf8(directory.command(arguments).output().unwrap().stderr).unwrap();
        assert!(message.contains(expected), "{message}");
        assert_eq!(message.contains("nearest"), has_suggestion, "{message}");
    }
}

#[test]
fn stiff_settings_stop_the_run_name_the_key_and_keep_the_last_good_state() {
    let folder = Folder::new();
    let stiff = "run ecosystem --set world.size=[4,4] --set start.count=1000 --set rules.core_stiffness=1000";
    assert_fails(
        &mut folder.command(&format!("{stiff} --set rules.dt=0.02 --out last.rotifer")),
        1,
        &["stopped", "rules."],
    );
    assert!(folder.json("run last.rotifer --steps 0")["step"].as_u64().unwrap() < 100);
}
