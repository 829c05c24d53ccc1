//! A scene on an engine, to be rendered any number of times.

use gpu_kernels::raytrace::CHILDREN;
use gpu_kernels::raytrace::records::Layout;
use gpu_std::Quad;

use super::coordinates::{Coordinates, Eye};
use super::{Camera, Pose, Scene, Settings, Vec3, cpu, pack, plan};
use crate::engine::memory;
use crate::{Engine, Error, Progress, Raster, Result, Variant};

/// What a picture took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rays {
    /// First reflections whose reflectivity exceeds the threshold.
    pub notable: u64,
    /// Grids launched from the device. Only the textbook kernel launches any.
    pub child_grids: u64,
    /// The children of the notable rays, 256 each. Fewer are traced: some point below their surface, and where the
    /// scatter is 0 one can stand for all.
    pub child_rays: u64,
    /// The notable rays whose children the tuned kernels queued. The others are mirrors, or were culled.
    /// It is 0 for the textbook kernel and the CPU.
    pub queued: u64,
}

impl Rays {
    pub(super) fn of_notable(notable: u64) -> Self {
        Self { notable, child_grids: 0, queued: 0, child_rays: notable * u64::from(CHILDREN) }
    }
}

/// A scene on an engine. It stays there, to be rendered with any camera and settings.
pub struct Tracer {
    state: State,
    variant: Variant,
    layout: Layout,
    /// The coordinates of the records on the engine.
    coordinates: Coordinates,
    /// Those around the scene's own camera, which serve every camera that they suit.
    home: Coordinates,
    /// Any other camera has the scene packed anew.
    scene: Scene,
    /// The size of the picture, once one is complete.
    size: Option<[u32; 2]>,
}

enum State {
    Device(plan::Buffers),
    Cpu { scene: Vec<Quad<f32>>, image: Vec<Vec3> },
}

impl State {
    fn new(engine: &Engine, packed: pack::Packed) -> Result<Self> {
        Ok(match engine {
            Engine::Device(device) => Self::Device(plan::Buffers::new(device, &packed)?),
            Engine::Cpu => Self::Cpu { scene: packed.quads, image: Vec::new() },
        })
    }
}

impl Tracer {
    /// Validates `scene`, builds its bounding volume hierarchies, and puts it on `engine`.
    pub fn new(engine: &Engine, variant: Variant, scene: &Scene) -> Result<Self> {
        scene.validate()?;
        let home = Coordinates::around(Eye::new(scene.pose(), Settings::default().size, scene).point, scene);
        let packed = pack::pack(scene, home)?;
        let (layout, state) = (packed.layout, State::new(engine, packed)?);
        Ok(Self { state, variant, layout, coordinates: home, home, scene: scene.clone(), size: None })
    }

    /// Renders a picture, in place of the last. The same call on the same engine gives the same bits.
    ///
    /// For a camera far from the scene's own, the hierarchies are built again around it.
    pub fn render(&mut self, camera: &Camera, settings: &Settings, progress: Progress) -> Result<Rays> {
        let pose = if *camera == self.scene.camera { self.scene.pose() } else { (*camera).into() };
        self.render_from(pose, settings, progress)
    }

    #[doc(hidden)]
    pub fn render_from(&mut self, pose: Pose, settings: &Settings, progress: Progress) -> Result<Rays> {
        pose.validate()?;
        settings.validate()?;
        self.size = None;
        let eye = Eye::new(pose, settings.size, &self.scene);
        self.move_origin(&eye)?;
        let what = format!("a {}×{} picture", settings.size[0], settings.size[1]);
        match &mut self.state {
            State::Device(buffers) => buffers.clear(settings.size, &what)?,
            State::Cpu { image, .. } => {
                // The old picture goes first. The new one needs room for the copy that `image` makes too.
                *image = Vec::new();
                memory::ensure(2 * u128::from(settings.pixels()) * size_of::<Vec3>() as u128, &what)?;
                *image = memory::zeroed(settings.pixels() as usize, &what)?;
            }
        }

        let mut total = Rays::default();
        for frame in settings.frames(eye, self.coordinates, self.layout) {
            let rays = match &mut self.state {
                State::Device(buffers) => buffers.add_sample(self.variant, frame, progress),
                State::Cpu { scene, image } => cpu::add_sample(scene, frame, image, progress),
            }?;
            total.notable += rays.notable;
            total.child_grids += rays.child_grids;
            total.child_rays += rays.child_rays;
            total.queued += rays.queued;
        }
        self.size = Some(settings.size);
        Ok(total)
    }

    /// Puts the records in coordinates that suit `eye`, and that do not depend on earlier pictures.
    fn move_origin(&mut self, eye: &Eye) -> Result<()> {
        let coordinates = if self.home.suit(eye) { self.home } else { Coordinates::around(eye.point, &self.scene) };
        if coordinates != self.coordinates {
            let engine = match &self.state {
                State::Device(buffers) => Engine::Device(buffers.device.clone()),
                State::Cpu { .. } => Engine::Cpu,
            };
            let packed = pack::pack(&self.scene, coordinates)?;
            (self.layout, self.state, self.coordinates) = (packed.layout, State::new(&engine, packed)?, coordinates);
        }
        Ok(())
    }

    /// A copy of the picture, in linear RGB. It is an error if none has been rendered, or the last was cut short.
    pub fn image(&self) -> Result<Raster<f32>> {
        let size = self.size.ok_or_else(|| Error::Parameter("there is no picture; render one first".into()))?;
        let [width, height] = size.map(|side| side as usize);
        let mut samples =
            memory::zeroed::<f32>(width * height * 3, &format!("a copy of the {width}×{height} picture"))?;
        match &self.state {
            State::Device(buffers) => buffers.image.download(bytemuck::cast_slice_mut(&mut samples))?,
            State::Cpu { image, .. } => samples.copy_from_slice(bytemuck::cast_slice(image)),
        }
        Raster::new(width, height, 3, samples)
    }
}
