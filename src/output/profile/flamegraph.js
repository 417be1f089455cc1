// The script of a flame graph: zooming, searching and the tooltip.
//
// #strings has a string on each line. In #data, each frame is [name, module, file, line, classes],
// of which the first three are numbers of strings. Each node is three numbers: depth, frame and
// weight. A node comes just before its descendants.
'use strict';

const root = document.documentElement;
const boxes = document.getElementById('boxes');
const strings = document.getElementById('strings').textContent.split('\n');
const data = JSON.parse(document.getElementById('data').textContent);
const frames = data.frames.map(([name, module, file, line, classes], number) => {
    const place = file ? `${strings[file]}:${line}` : '';
    const label = number === 0 ? 'all' : strings[name] + (data.byLine && place ? ` ${place}` : '');
    return {label, place, classes, module: strings[module], isMatch: false};
});

const nodeCount = Math.floor(data.nodes.length / 3);
const depthOf = node => data.nodes[3 * node];
const frameOf = node => frames[data.nodes[3 * node + 1]];
const weightOf = node => data.nodes[3 * node + 2];
const percent = (part, whole) => `${(100 * part / whole).toFixed(2)}%`;

// For each node, its parent, and the node that follows its last descendant.
const parents = new Int32Array(nodeCount);
const ends = new Int32Array(nodeCount).fill(nodeCount);
for (let node = 0, open = []; node < nodeCount; node++) {
    while (open.length > depthOf(node)) ends[open.pop()] = node;
    parents[node] = open.at(-1) ?? -1;
    open.push(node);
}

function make(namespace, parent, tag, attributes, text) {
    const element = document.createElementNS(namespace, tag);
    for (const name in attributes) element.setAttribute(name, attributes[name]);
    if (text) element.textContent = text;
    return parent.appendChild(element);
}
const svg = make.bind(null, root.namespaceURI);
const html = make.bind(null, 'http://www.w3.org/1999/xhtml');

const overlay = svg(root, 'foreignObject', {id: 'overlay', width: '100%', height: '100%'});
const controls = html(overlay, 'div', {id: 'controls'});
const matched = html(controls, 'span', {id: 'matched'});
const reset = html(controls, 'button', {id: 'reset'}, 'Reset zoom');
const search = html(controls, 'input', {id: 'search', type: 'search', placeholder: 'Search  /'});
const tooltip = html(overlay, 'div', {id: 'tooltip', hidden: ''});

let zoomed = 0;
const nodesOfBoxes = new WeakMap();

// START and SHARE are fractions of the width.
function drawBox(parent, node, start, share, classes) {
    const frame = frameOf(node);
    const box = svg(parent, 'svg', {
        x: `${100 * start}%`,
        y: depthOf(node) * data.row,
        width: `${100 * share}%`,
        height: data.row,
        class: `${frame.classes} ${frame.isMatch ? 'match' : ''} ${classes}`,
    });
    svg(box, 'rect', {width: '100%', height: '100%', rx: 3});
    if (share >= data.narrowestLabel) svg(box, 'text', {x: 5, y: 13.5}, frame.label);
    nodesOfBoxes.set(box, node);
}

function draw() {
    const drawing = document.createDocumentFragment();
    for (let node = parents[zoomed]; node >= 0; node = parents[node])
        drawBox(drawing, node, 0, 1, 'ancestor');
    const starts = {[depthOf(zoomed)]: 0};
    let rows = 0;
    for (let node = zoomed; node < ends[zoomed];) {
        const depth = depthOf(node), share = weightOf(node) / weightOf(zoomed);
        const isVisible = share >= data.narrowestBox;
        if (isVisible) {
            drawBox(drawing, node, starts[depth], share, '');
            rows = Math.max(rows, depth + 1);
        }
        starts[depth + 1] = starts[depth];
        starts[depth] += share;
        node = isVisible ? node + 1 : ends[node];
    }
    boxes.replaceChildren(drawing);
    root.setAttribute('height', Math.max(data.top + rows * data.row + data.bottom, innerHeight));
    reset.hidden = zoomed === 0;

    // What is under a match counts once, however much of that matches too.
    let weight = 0;
    for (let node = zoomed; search.value && node < ends[zoomed];) {
        weight += frameOf(node).isMatch ? weightOf(node) : 0;
        node = frameOf(node).isMatch ? ends[node] : node + 1;
    }
    matched.textContent = search.value ? `${percent(weight, weightOf(zoomed))} matches` : '';
}

function zoom(node) {
    zoomed = node;
    tooltip.hidden = true;
    draw();
}

// Names are full of what a regular expression would misread, so the plain text matches too.
function find() {
    const text = search.value, ignoresCase = text === text.toLowerCase();
    const patterns = [text.replace(/[^\w\s]/g, '\\$&')];
    try {
        patterns.push(new RegExp(text).source);
    } catch {
    }
    const pattern = new RegExp(patterns.join('|'), ignoresCase ? 'i' : '');
    for (const frame of frames)
        frame.isMatch = text !== '' && frame !== frames[0] && pattern.test(frame.label);
    draw();
}

function describe(node, event) {
    const frame = frameOf(node), weight = weightOf(node);
    const zoomShare =
        node > zoomed && zoomed ? `, ${percent(weight, weightOf(zoomed))} of this view` : '';
    const how = frame.classes.includes('inlined') ? 'inlined in' : 'in';
    const lines = [
        frame.label,
        `${weight.toLocaleString('en')}: ${percent(weight, weightOf(0))} of all${zoomShare}`,
        frame.place && `${data.byLine ? 'at' : 'hottest at'} ${frame.place}`,
        frame.module && `${how} ${frame.module}`,
    ];
    tooltip.replaceChildren();
    for (const line of lines.filter(Boolean)) html(tooltip, 'div', {}, line);
    tooltip.hidden = false;
    const gap = 14, {offsetWidth: width, offsetHeight: height} = tooltip;
    const isLow = event.clientY + gap + height > innerHeight;
    tooltip.style.left =
        `${Math.max(0, Math.min(event.pageX + gap, innerWidth - width - 2 * gap))}px`;
    tooltip.style.top = `${Math.max(0, event.pageY + (isLow ? -gap - height : gap))}px`;
}

function onBox(type, act) {
    boxes.addEventListener(type, event => act(nodesOfBoxes.get(event.target.parentNode), event));
}

if (nodeCount) {
    onBox('click', zoom);
    onBox('mousemove', describe);
    boxes.addEventListener('mouseleave', () => tooltip.hidden = true);
    reset.addEventListener('click', () => zoom(0));
    search.addEventListener('input', find);
    addEventListener('resize', draw);
    addEventListener('keydown', event => {
        if (event.key === 'Escape') {
            search.value = '';
            zoomed = 0;
            find();
        } else if (
            event.key === '/' ? event.target !== search :
                                event.key === 'f' && (event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            search.focus();
        }
    });
    root.setAttribute('width', '100%');
    draw();
}
